package dev.slidegate.internal.servlet;

import jakarta.servlet.http.HttpServletResponse;
import org.springframework.web.util.ContentCachingResponseWrapper;

/** Lets CORS code set its headers, and drops the 403 that it writes for a foreign origin. */
final class HeadersOnlyResponse extends ContentCachingResponseWrapper {
  HeadersOnlyResponse(HttpServletResponse response) {
    super(response);
  }

  @Override
  public void sendError(int status) {}

  @Override
  public void sendError(int status, String message) {}
}
