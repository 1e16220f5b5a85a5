package dev.slidegate.internal.servlet;

import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import org.springframework.http.HttpHeaders;

/** Keeps Slidegate's headers exposed to a page when CORS code further on sets its own list. */
final class ExposingResponse extends HttpServletResponseWrapper {
  private final String names;

  ExposingResponse(HttpServletResponse response, String names) {
    super(response);
    this.names = names;
  }

  @Override
  public void setHeader(String name, String value) {
    boolean keep =
        HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS.equalsIgnoreCase(name)
            && getHeaders(name).contains(names);
    super.setHeader(name, value);
    if (keep && !names.equals(value)) {
      addHeader(name, names);
    }
  }
}
