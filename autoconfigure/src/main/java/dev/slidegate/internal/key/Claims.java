package dev.slidegate.internal.key;

import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.core.ClaimAccessor;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;

/** Reads a claim of a JWT, or of another OAuth 2 principal. Only this class needs OAuth 2. */
final class Claims {
  private Claims() {}

  /** An application that makes a principal of its own from a JWT keeps that as the credentials. */
  static @Nullable Object of(@Nullable Principal principal, String name) {
    if (!(principal instanceof Authentication authentication)) {
      return claim(principal, name);
    }
    Object claim = claim(authentication.getPrincipal(), name);
    return claim != null ? claim : claim(authentication.getCredentials(), name);
  }

  private static @Nullable Object claim(@Nullable Object holder, String name) {
    if (holder instanceof ClaimAccessor token) {
      return token.getClaims().get(name);
    }
    return holder instanceof OAuth2AuthenticatedPrincipal user
        ? user.getAttributes().get(name)
        : null;
  }
}
