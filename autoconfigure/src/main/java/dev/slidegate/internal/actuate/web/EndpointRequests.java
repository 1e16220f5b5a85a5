package dev.slidegate.internal.actuate.web;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.json.JsonParseException;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * Recognises the endpoint's requests, and checks a body before the actuator reads it. The actuator
 * reads a body of any size into a map, and cannot tell a null field from a missing one.
 */
public final class EndpointRequests {
  static final int MAX_BODY_BYTES = 16 * 1024;

  /** A request with this header is answered with it: the name of the CSRF header, and the token. */
  static final String CSRF_HEADER = "Slidegate-Csrf";

  static final Rejection TOO_LARGE =
      new Rejection(
          413,
          "The body is larger than "
              + MAX_BODY_BYTES
              + " bytes. Send only the fields of one change.");

  static final Rejection NULL_KEY =
      new Rejection(400, "The key is null. Name it, or leave it out to change the whole policy.");

  static final Rejection NULL_WINDOW =
      new Rejection(400, "The window is null. Name it, or leave it out to reset all.");

  private static final List<String> KEY_FIELDS = List.of("key", "label");

  private final String name;
  private final PathPattern everything;
  private final PathPattern withSlash;

  /** An answer in the endpoint's own form. The message holds none of the caller's text. */
  record Rejection(int status, String message) {
    byte[] json() {
      return ("{\"message\":\"" + message + "\"}").getBytes(StandardCharsets.UTF_8);
    }
  }

  /** Takes the endpoint's path, with the actuator's base path. */
  public EndpointRequests(String path) {
    name = path.substring(path.lastIndexOf('/') + 1);
    everything = PathPatternParser.defaultInstance.parse(path + "/**");
    withSlash = PathPatternParser.defaultInstance.parse(path + "/");
  }

  /** Rules out nearly all of an application's own requests without parsing their paths. */
  boolean mayInclude(String rawPath) {
    return rawPath.contains(name) || rawPath.contains("%");
  }

  boolean include(PathContainer path) {
    return everything.matches(path);
  }

  /**
   * Where the dashboard's address with a final slash leads. Relative, so it holds behind a proxy.
   */
  @Nullable String redirect(String method, PathContainer path) {
    return method.equals("GET") && withSlash.matches(path) ? "../" + name : null;
  }

  static @Nullable Rejection check(byte[] body) {
    if (body.length > MAX_BODY_BYTES) {
      return TOO_LARGE;
    }
    if (body.length == 0) {
      return null;
    }
    Map<String, Object> fields;
    try {
      fields = JsonParserFactory.getJsonParser().parseMap(new String(body, StandardCharsets.UTF_8));
    } catch (JsonParseException e) {
      fields = null;
    }
    if (fields == null) {
      return new Rejection(400, "The body is no JSON object. Send one whose fields are strings.");
    }
    if (hasNullKey(fields)) {
      return NULL_KEY;
    }
    if (fields.values().stream().anyMatch(value -> value instanceof Map || value instanceof List)) {
      return new Rejection(
          400, "A field holds an object or an array. Send every field as a string.");
    }
    return null;
  }

  static boolean hasNullKey(Map<String, ?> fields) {
    return KEY_FIELDS.stream()
        .anyMatch(field -> fields.containsKey(field) && fields.get(field) == null);
  }
}
