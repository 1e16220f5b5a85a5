package dev.slidegate.replay.engine;

import dev.slidegate.replay.log.Request;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What expressions see as {@code #request}: those methods of a servlet's that a log can answer. */
public final class RequestView {
  private final Request request;

  RequestView(Request request) {
    this.request = request;
  }

  public String getMethod() {
    return request.method() == null ? "" : request.method();
  }

  public @Nullable String getRequestURI() {
    return request.path();
  }

  public @Nullable String getQueryString() {
    return request.query();
  }

  public @Nullable String getHeader(String name) {
    return request.headers().get(name.toLowerCase(Locale.ROOT));
  }

  /** The first value in the query. */
  public @Nullable String getParameter(String name) {
    String query = request.query();
    if (query == null) {
      return null;
    }
    for (String pair : query.split("&", -1)) {
      String[] nameAndValue = pair.split("=", 2);
      if (decoded(nameAndValue[0]).equals(name)) {
        return nameAndValue.length == 2 ? decoded(nameAndValue[1]) : "";
      }
    }
    return null;
  }

  private static String decoded(String text) {
    try {
      return URLDecoder.decode(text, StandardCharsets.UTF_8);
    } catch (IllegalArgumentException malformed) {
      return text;
    }
  }
}
