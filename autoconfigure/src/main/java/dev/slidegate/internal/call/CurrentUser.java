package dev.slidegate.internal.call;

import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;

/** Spring Security's user on this thread, in an application that has Spring Security. */
public final class CurrentUser {
  public static final boolean SUPPORTED =
      ClassUtils.isPresent(
          "org.springframework.security.core.Authentication", CurrentUser.class.getClassLoader());

  private CurrentUser() {}

  public static @Nullable Principal get() {
    return SUPPORTED ? signedIn(Security.current()) : null;
  }

  /** Null for Spring Security's stand-in for anonymous callers, who are not one user. */
  public static @Nullable Principal signedIn(@Nullable Principal principal) {
    return SUPPORTED && Security.isAnonymous(principal) ? null : principal;
  }

  /** Loaded only if Spring Security is there. */
  private static final class Security {
    static final AuthenticationTrustResolver TRUST = new AuthenticationTrustResolverImpl();

    static @Nullable Principal current() {
      return SecurityContextHolder.getContext().getAuthentication();
    }

    static boolean isAnonymous(@Nullable Principal principal) {
      return principal instanceof Authentication authentication
          && TRUST.isAnonymous(authentication);
    }
  }
}
