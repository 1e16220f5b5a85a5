package dev.slidegate.replay.log;

import org.jspecify.annotations.Nullable;

/** The method and target of text such as {@code GET /a?b=c HTTP/1.1}. */
record RequestLine(@Nullable String method, @Nullable String target) {
  /** What a server logs for a client that sent nothing, or no HTTP. */
  private static final RequestLine NONE = new RequestLine(null, null);

  private static final int MAX_METHOD_LENGTH = 20;

  static RequestLine of(String line, int start, int end) {
    int space = line.indexOf(' ', start);
    if (space <= start || space >= end || space - start > MAX_METHOD_LENGTH) {
      return NONE;
    }
    int last = line.lastIndexOf(' ', end - 1);
    int targetEnd = last > space && line.startsWith("HTTP/", last + 1) ? last : end;
    String target = target(line.substring(space + 1, targetEnd));
    if (target == null) {
      return NONE;
    }
    return new RequestLine(
        line.startsWith("GET ", start) ? "GET" : line.substring(start, space), target);
  }

  /** The path and query, without the scheme and host that some clients send. */
  static @Nullable String target(String logged) {
    String target = logged;
    if (!target.startsWith("/")) {
      int host = target.indexOf("://");
      if (host < 0) {
        return null;
      }
      int path = target.indexOf('/', host + 3);
      target = path < 0 ? "/" : target.substring(path);
    }
    // Apache and nginx write a byte beyond ASCII as \xD0.
    return target.indexOf('\\') < 0 ? target : target.replace("\\x", "%");
  }
}
