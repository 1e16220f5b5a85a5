package dev.slidegate.internal.actuate;

import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** Reads the token that Spring Security's filter left on the request. */
public final class ServletCsrf implements CsrfHeader.Source {
  @Override
  public @Nullable CsrfHeader current() {
    RequestAttributes request = RequestContextHolder.currentRequestAttributes();
    return request.getAttribute(CsrfToken.class.getName(), RequestAttributes.SCOPE_REQUEST)
            instanceof CsrfToken token
        ? new CsrfHeader(token.getHeaderName(), token.getToken())
        : null;
  }
}
