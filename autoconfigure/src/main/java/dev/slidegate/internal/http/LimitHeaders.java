package dev.slidegate.internal.http;

import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Quota;
import dev.slidegate.internal.store.StoreDecision;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.springframework.web.util.UriUtils;

/**
 * Writes the {@code RateLimit} and {@code RateLimit-Policy} fields of
 * draft-ietf-httpapi-ratelimit-headers-10, and their legacy forms. The draft may still change, so
 * nothing else knows its syntax.
 */
final class LimitHeaders {
  private static final long SECOND_NANOS = 1_000_000_000;

  private final boolean standard;
  private final boolean legacy;
  private final String exposed;

  LimitHeaders(HeaderStyle style) {
    this.standard = style == HeaderStyle.STANDARD || style == HeaderStyle.BOTH;
    this.legacy = style == HeaderStyle.LEGACY || style == HeaderStyle.BOTH;
    this.exposed =
        "Retry-After"
            + (standard ? ", RateLimit, RateLimit-Policy" : "")
            + (legacy ? ", X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset" : "");
  }

  /** Rounded up, so that a client who waits this long is never early. */
  static long seconds(long nanos) {
    return (nanos + SECOND_NANOS - 1) / SECOND_NANOS;
  }

  /** The names of the headers that a client may get, as a list. */
  String names() {
    return exposed;
  }

  /**
   * Sets the headers for all of a request's admissions so far, of which only the last can refuse,
   * and says whether there were any.
   */
  boolean write(List<Admission> admissions, BiConsumer<String, String> response) {
    Admission last = admissions.get(admissions.size() - 1);
    long maxResetSeconds = last.allowed() ? Long.MAX_VALUE : seconds(last.retryAfter().toNanos());
    StringBuilder policies = new StringBuilder(64);
    StringBuilder readings = new StringBuilder(64);
    StoreDecision tightest = null;
    for (Admission admission : admissions) {
      for (int i = 0; i < admission.charges().size(); i++) {
        StoreDecision decision = admission.decision(i);
        Limit limit = decision != null ? decision.rates() : admission.charges().get(i).limit();
        if (!admission.charges().get(i).isEnforced() || limit.isUnlimited()) {
          continue;
        }
        appendPolicy(policies, limit);
        if (decision != null && decision.reason() != Reason.STORE) {
          appendReadings(readings, decision, maxResetSeconds);
          tightest = tightest == null || isTighter(decision, tightest) ? decision : tightest;
        }
      }
    }
    if (standard && !policies.isEmpty()) {
      response.accept("RateLimit-Policy", policies.toString());
    }
    if (standard && !readings.isEmpty()) {
      response.accept("RateLimit", readings.toString());
    }
    if (legacy && tightest != null) {
      writeLegacy(tightest, response);
    }
    return !policies.isEmpty() && (standard || legacy);
  }

  private static boolean isTighter(StoreDecision decision, StoreDecision other) {
    return (decision.allowed() && other.allowed())
        ? decision.remaining() < other.remaining()
        : (other.allowed() || decision.retryAfterNanos() > other.retryAfterNanos());
  }

  private static void appendPolicy(StringBuilder field, Limit limit) {
    for (int rate = 0; rate < limit.size(); rate++) {
      Quota quota = limit.quota(rate);
      appendName(field, limit, rate).append(";q=").append(quota.count());
      if (quota.windowNanos() % SECOND_NANOS == 0) { // The draft has no fractions of a second.
        field.append(";w=").append(quota.windowNanos() / SECOND_NANOS);
      }
    }
  }

  /** A reset later than Retry-After would contradict it, and is left out. */
  private static void appendReadings(
      StringBuilder field, StoreDecision decision, long maxResetSeconds) {
    for (int rate = 0; rate < decision.rates().size(); rate++) {
      appendName(field, decision.rates(), rate).append(";r=").append(decision.remaining(rate));
      long resetSeconds = resetSeconds(decision, rate);
      if (resetSeconds <= maxResetSeconds) {
        field.append(";t=").append(resetSeconds);
      }
    }
  }

  /** Clients read r/t as a pace. A bucket's next token is always near, which would overstate it. */
  private static long resetSeconds(StoreDecision decision, int rate) {
    long resetNanos = decision.resetNanos(rate);
    Quota quota = decision.rates().quota(rate);
    if (decision.allowed() && decision.rates().algorithm().isBucket() && quota.count() > 0) {
      double paceNanos = (double) quota.windowNanos() / quota.count();
      resetNanos = Math.max(resetNanos, (long) (paceNanos * decision.remaining(rate)));
    }
    return seconds(resetNanos);
  }

  /** A structured string holds only ASCII, and a Java method's name need not. */
  private static StringBuilder appendName(StringBuilder field, Limit limit, int rate) {
    field.append(field.isEmpty() ? "\"" : ", \"");
    field.append(UriUtils.encodePath(limit.policy(), StandardCharsets.UTF_8));
    if (limit.size() > 1) {
      field.append('-').append(Durations.format(limit.quota(rate).windowNanos()));
    }
    return field.append('"');
  }

  private static void writeLegacy(StoreDecision decision, BiConsumer<String, String> response) {
    long resetNanos =
        decision.allowed()
            ? decision.resetNanos(decision.fullestRate())
            : decision.retryAfterNanos();
    long epochNanos = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    response.accept("X-RateLimit-Limit", Long.toString(decision.limit()));
    response.accept("X-RateLimit-Remaining", Long.toString(decision.remaining()));
    response.accept("X-RateLimit-Reset", Long.toString(seconds(epochNanos + resetNanos)));
  }
}
