package dev.slidegate.internal.http;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.json.JsonWriter;

/** The status and the RFC 9457 body of an answer that Slidegate gives itself. */
record Problem(int status, String type, String title, String detail, List<String> violated) {
  private static final String TYPES = "https://iana.org/assignments/http-problem-types#";

  static Problem exceeded(int status, String detail, List<String> violated) {
    return new Problem(status, TYPES + "quota-exceeded", "Quota Exceeded", detail, violated);
  }

  static Problem unavailable(String detail, List<String> violated) {
    return new Problem(
        503, TYPES + "temporary-reduced-capacity", "Temporary Reduced Capacity", detail, violated);
  }

  static Problem badRequest(String detail) {
    return new Problem(400, "about:blank", "Bad Request", detail, List.of());
  }

  byte[] toJson() {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("type", type);
    members.put("title", title);
    members.put("status", status);
    members.put("detail", detail);
    if (!violated.isEmpty()) {
      members.put("violated-policies", violated);
    }
    return JsonWriter.standard().writeToString(members).getBytes(StandardCharsets.UTF_8);
  }
}
