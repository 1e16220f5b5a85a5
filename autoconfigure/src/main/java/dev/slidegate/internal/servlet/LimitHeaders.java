package dev.slidegate.internal.servlet;

import dev.slidegate.Reason;
import dev.slidegate.internal.registry.Outcome;
import dev.slidegate.internal.window.Limit;
import dev.slidegate.internal.window.Quota;
import dev.slidegate.internal.window.Spans;
import dev.slidegate.internal.window.Verdict;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.springframework.web.util.UriUtils;

/**
 * Writes the {@code RateLimit} and {@code RateLimit-Policy} fields of
 * draft-ietf-httpapi-ratelimit-headers-10, and their legacy forms. The draft may still change, so
 * nothing else knows its syntax.
 */
final class LimitHeaders {
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final String EXPOSE = "Access-Control-Expose-Headers";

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

  /** Sets the headers for all of a request's outcomes so far, of which only the last can refuse. */
  void write(List<Outcome> outcomes, HttpServletRequest request, HttpServletResponse response) {
    Outcome last = outcomes.get(outcomes.size() - 1);
    long maxResetSeconds = last.allowed() ? Long.MAX_VALUE : seconds(last.retryAfter().toNanos());
    StringBuilder policies = new StringBuilder(64);
    StringBuilder readings = new StringBuilder(64);
    Verdict tightest = null;
    for (Outcome outcome : outcomes) {
      for (int i = 0; i < outcome.charges().size(); i++) {
        Verdict verdict = outcome.verdict(i);
        Limit limit = verdict != null ? verdict.rates() : outcome.charges().get(i).limit();
        if (!outcome.isEnforced(i) || limit.isUnlimited()) {
          continue;
        }
        appendPolicy(policies, limit);
        if (verdict != null && verdict.reason() != Reason.STORE) {
          appendReadings(readings, verdict, maxResetSeconds);
          tightest = tightest == null || isTighter(verdict, tightest) ? verdict : tightest;
        }
      }
    }
    if (standard && !policies.isEmpty()) {
      response.setHeader("RateLimit-Policy", policies.toString());
    }
    if (standard && !readings.isEmpty()) {
      response.setHeader("RateLimit", readings.toString());
    }
    if (legacy && tightest != null) {
      writeLegacy(tightest, response);
    }
    if (!policies.isEmpty() && (standard || legacy)) {
      exposeToPages(request, response);
    }
  }

  /** Lets a page from another origin read the headers, if CORS lets it read the response at all. */
  void exposeToPages(HttpServletRequest request, HttpServletResponse response) {
    if (request.getHeader("Origin") != null && !response.getHeaders(EXPOSE).contains(exposed)) {
      response.addHeader(EXPOSE, exposed);
    }
  }

  private static boolean isTighter(Verdict verdict, Verdict other) {
    return (verdict.allowed() && other.allowed())
        ? verdict.remaining() < other.remaining()
        : (other.allowed() || verdict.retryAfterNanos() > other.retryAfterNanos());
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
  private static void appendReadings(StringBuilder field, Verdict verdict, long maxResetSeconds) {
    for (int rate = 0; rate < verdict.rates().size(); rate++) {
      appendName(field, verdict.rates(), rate).append(";r=").append(verdict.remaining(rate));
      long resetSeconds = resetSeconds(verdict, rate);
      if (resetSeconds <= maxResetSeconds) {
        field.append(";t=").append(resetSeconds);
      }
    }
  }

  /** Clients read r/t as a pace. A bucket's next token is always near, which would overstate it. */
  private static long resetSeconds(Verdict verdict, int rate) {
    long resetNanos = verdict.resetNanos(rate);
    Quota quota = verdict.rates().quota(rate);
    if (verdict.allowed() && verdict.rates().algorithm().isBucket() && quota.count() > 0) {
      double paceNanos = (double) quota.windowNanos() / quota.count();
      resetNanos = Math.max(resetNanos, (long) (paceNanos * verdict.remaining(rate)));
    }
    return seconds(resetNanos);
  }

  /** A structured string holds only ASCII, and a Java method's name need not. */
  private static StringBuilder appendName(StringBuilder field, Limit limit, int rate) {
    field.append(field.isEmpty() ? "\"" : ", \"");
    field.append(UriUtils.encodePath(limit.policy(), StandardCharsets.UTF_8));
    if (limit.size() > 1) {
      field.append('-').append(Spans.format(limit.quota(rate).windowNanos()));
    }
    return field.append('"');
  }

  private static void writeLegacy(Verdict verdict, HttpServletResponse response) {
    long resetNanos =
        verdict.allowed() ? verdict.resetNanos(verdict.fullestRate()) : verdict.retryAfterNanos();
    long epochNanos = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    response.setHeader("X-RateLimit-Limit", Long.toString(verdict.limit()));
    response.setHeader("X-RateLimit-Remaining", Long.toString(verdict.remaining()));
    response.setHeader("X-RateLimit-Reset", Long.toString(seconds(epochNanos + resetNanos)));
  }
}
