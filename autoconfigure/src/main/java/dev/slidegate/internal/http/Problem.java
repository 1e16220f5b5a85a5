package dev.slidegate.internal.http;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.ShutdownException;
import dev.slidegate.internal.rule.InvalidCostException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.json.JsonWriter;

/** The status and the RFC 9457 body of an answer that Slidegate gives itself. */
public record Problem(int status, String type, String title, String detail, List<String> policies) {
  private static final String TYPES = "https://iana.org/assignments/http-problem-types#";

  /** Null for an exception that is not Slidegate's to answer. */
  public static @Nullable Problem of(Throwable thrown) {
    if (thrown instanceof RateLimitExceededException refusal) {
      return of(refusal.decision().reason(), refusal.policies());
    }
    if (thrown instanceof InvalidCostException) {
      return new Problem(400, "about:blank", "Bad Request", thrown.getMessage() + ".", List.of());
    }
    return thrown instanceof ShutdownException
        ? unavailable("The server is shutting down.", List.of())
        : null;
  }

  private static Problem of(@Nullable Reason reason, List<String> policies) {
    if (reason == Reason.STORE) {
      return unavailable("The rate limit cannot be checked at the moment.", policies);
    }
    String detail =
        reason == Reason.COST
            ? "This request costs more than the limit ever allows, so trying again will not help."
            : "Too many requests. Retry-After says how many seconds to wait.";
    return new Problem(429, TYPES + "quota-exceeded", "Quota Exceeded", detail, policies);
  }

  private static Problem unavailable(String detail, List<String> policies) {
    return new Problem(
        503, TYPES + "temporary-reduced-capacity", "Temporary Reduced Capacity", detail, policies);
  }

  public byte[] toJson() {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("type", type);
    members.put("title", title);
    members.put("status", status);
    members.put("detail", detail);
    if (!policies.isEmpty()) {
      members.put("violated-policies", policies);
    }
    return JsonWriter.standard().writeToString(members).getBytes(StandardCharsets.UTF_8);
  }
}
