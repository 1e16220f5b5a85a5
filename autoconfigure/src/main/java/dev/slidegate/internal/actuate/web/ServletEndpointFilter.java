package dev.slidegate.internal.actuate.web;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.util.ServletRequestPathUtils;

/** Applies {@link EndpointRequests} on a servlet stack, after Spring Security. */
public final class ServletEndpointFilter extends OncePerRequestFilter {
  private static final String CSRF_ATTRIBUTE = "org.springframework.security.web.csrf.CsrfToken";

  private final EndpointRequests requests;

  public ServletEndpointFilter(EndpointRequests requests) {
    this.requests = requests;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    PathContainer path = requests.mayInclude(request.getRequestURI()) ? pathOf(request) : null;
    if (path == null || !requests.include(path)) {
      chain.doFilter(request, response);
      return;
    }
    String redirect = requests.redirect(request.getMethod(), path);
    if (redirect != null) {
      response.setStatus(HttpServletResponse.SC_FOUND);
      response.setHeader(HttpHeaders.LOCATION, redirect);
      return;
    }
    if (request.getContentLengthLong() > EndpointRequests.MAX_BODY_BYTES) {
      reject(response, EndpointRequests.TOO_LARGE);
      return;
    }
    byte[] body = request.getInputStream().readNBytes(EndpointRequests.MAX_BODY_BYTES + 1);
    EndpointRequests.Rejection rejection = EndpointRequests.check(body);
    if (rejection != null) {
      reject(response, rejection);
      return;
    }
    Object token = request.getAttribute(CSRF_ATTRIBUTE);
    if (token != null && request.getHeader(EndpointRequests.CSRF_HEADER) != null) {
      response.setHeader(EndpointRequests.CSRF_HEADER, Csrf.header(token));
    }
    chain.doFilter(new ReadRequest(request, body), response);
  }

  /** The path as Spring MVC will route it, or null if it will route none. */
  private static @Nullable PathContainer pathOf(HttpServletRequest request) {
    RequestPath earlier =
        (RequestPath) request.getAttribute(ServletRequestPathUtils.PATH_ATTRIBUTE);
    try {
      return ServletRequestPathUtils.parseAndCache(request).pathWithinApplication();
    } catch (IllegalArgumentException malformed) {
      return null;
    } finally {
      ServletRequestPathUtils.setParsedRequestPath(earlier, request);
    }
  }

  private static void reject(HttpServletResponse response, EndpointRequests.Rejection rejection)
      throws IOException {
    byte[] json = rejection.json();
    response.setStatus(rejection.status());
    response.setContentType(MediaType.APPLICATION_JSON_VALUE);
    response.setContentLength(json.length);
    response.getOutputStream().write(json);
  }

  /** Loaded only where Spring Security has left a token. */
  private static final class Csrf {
    static String header(Object attribute) {
      CsrfToken token = (CsrfToken) attribute;
      return token.getHeaderName() + " " + token.getToken();
    }
  }

  private static final class ReadRequest extends HttpServletRequestWrapper {
    private final ByteArrayInputStream body;

    ReadRequest(HttpServletRequest request, byte[] body) {
      super(request);
      this.body = new ByteArrayInputStream(body);
    }

    @Override
    public ServletInputStream getInputStream() {
      return new ServletInputStream() {
        @Override
        public int read() {
          return body.read();
        }

        @Override
        public int read(byte[] into, int offset, int length) {
          return body.read(into, offset, length);
        }

        @Override
        public boolean isFinished() {
          return body.available() == 0;
        }

        @Override
        public boolean isReady() {
          return true;
        }

        @Override
        public void setReadListener(ReadListener listener) {
          throw new IllegalStateException("The body has been read already");
        }
      };
    }
  }
}
