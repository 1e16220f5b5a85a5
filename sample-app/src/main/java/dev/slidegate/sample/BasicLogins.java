package dev.slidegate.sample;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.authentication.www.BasicAuthenticationConverter;
import org.springframework.stereotype.Component;

/** Reads the user name that a request claims, as Spring Security will read it. */
@Component
class BasicLogins {
  private final BasicAuthenticationConverter converter = new BasicAuthenticationConverter();

  public @Nullable String userName(HttpServletRequest request) {
    try {
      Authentication claim = converter.convert(request);
      return claim == null ? null : claim.getName().toLowerCase(Locale.ROOT);
    } catch (AuthenticationException malformed) {
      return null;
    }
  }
}
