package dev.slidegate.internal.http;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.StoreDecision;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;

/**
 * Writes the {@code RateLimit} and {@code RateLimit-Policy} fields of
 * draft-ietf-httpapi-ratelimit-headers-10 or -12, and their legacy forms. The draft may still
 * change, so nothing else knows its syntax.
 */
final class LimitHeaders {
  private static final long SECOND_NANOS = 1_000_000_000;

  private final boolean standard;
  private final boolean draft12;
  private final boolean legacy;
  private final Predicate<Policy> shown;
  private final String exposed;

  /**
   * The text last made under each hash of a limit. It is immutable, so a race only makes it twice.
   */
  private final @Nullable Described[] recent = new Described[256];

  /** What a limit adds to the fields while its windows are this long, as a month is not always. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Described(Limit limit, long[] windowNanos, String name, String policyItems) {
    @SuppressWarnings("ReferenceEquality") // A limit is filed by its identity.
    boolean fits(Charge charge) {
      boolean fits = charge.limit() == limit;
      for (int index = 0; fits && index < windowNanos.length; index++) {
        fits = charge.windowNanos(index) == windowNanos[index];
      }
      return fits;
    }
  }

  /** Takes the style, and the policies whose limits are the client's to know. */
  LimitHeaders(HeaderStyle style, Predicate<Policy> shown) {
    this.shown = shown;
    this.draft12 = style == HeaderStyle.DRAFT_12;
    this.standard = draft12 || style == HeaderStyle.STANDARD || style == HeaderStyle.BOTH;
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
    String policies = "";
    StringBuilder readings = new StringBuilder(64);
    StoreDecision tightest = null;
    for (Admission admission : admissions) {
      for (int i = 0; i < admission.charges().size(); i++) {
        Charge charge = admission.charges().get(i);
        StoreDecision decision = admission.decision(i);
        Limit limit = charge.limit();
        if (!charge.isEnforced() || limit.isUnlimited() || !shown.test(charge.policy())) {
          continue;
        }
        Described described = describe(charge);
        policies =
            policies.isEmpty() ? described.policyItems : policies + ", " + described.policyItems;
        if (decision != null && decision.reason() != Reason.STORE) {
          appendReadings(readings, described.name, decision, maxResetSeconds);
          tightest = tightest == null || isTighter(decision, tightest) ? decision : tightest;
        }
      }
    }
    if (standard && !policies.isEmpty()) {
      response.accept("RateLimit-Policy", policies);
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

  private Described describe(Charge charge) {
    Limit limit = charge.limit();
    int slot = System.identityHashCode(limit) & (recent.length - 1);
    Described described = recent[slot];
    if (described == null || !described.fits(charge)) {
      long[] windowNanos = new long[limit.rateCount()];
      Arrays.setAll(windowNanos, charge::windowNanos);
      String name = policyName(limit);
      described = new Described(limit, windowNanos, name, policyItems(name, limit, windowNanos));
      recent[slot] = described;
    }
    return described;
  }

  private static String policyItems(String name, Limit limit, long[] windows) {
    StringBuilder field = new StringBuilder();
    for (int index = 0; index < limit.rateCount(); index++) {
      Rate rate = limit.rate(index);
      append(field, itemName(name, limit, rate)).append(";q=").append(rate.count());
      long windowNanos = windows[index];
      if (windowNanos % SECOND_NANOS == 0) { // The draft has no fractions of a second.
        field.append(";w=").append(windowNanos / SECOND_NANOS);
      }
    }
    if (limit.hasPlaces()) {
      append(field, placesName(name, limit))
          .append(";q=")
          .append(limit.places())
          .append(";qu=\"concurrent-requests\"");
    }
    return field.toString();
  }

  /**
   * A reset later than Retry-After would contradict it, and nobody knows when a place comes free.
   */
  private void appendReadings(
      StringBuilder field, String name, StoreDecision decision, long maxResetSeconds) {
    Limit limit = decision.appliedLimit();
    String left = draft12 ? ";a=" : ";r=";
    for (int index = 0; index < limit.rateCount(); index++) {
      append(field, itemName(name, limit, limit.rate(index)))
          .append(left)
          .append(decision.remaining(index));
      long resetSeconds = resetSeconds(decision, index);
      if (resetSeconds <= maxResetSeconds) {
        field.append(draft12 ? ";w=" : ";t=").append(resetSeconds);
      }
    }
    if (limit.hasPlaces()) {
      append(field, placesName(name, limit)).append(left).append(decision.freePlaces());
    }
  }

  /** Clients read r/t as a pace. A bucket's next token is always near, which would overstate it. */
  private static long resetSeconds(StoreDecision decision, int index) {
    long resetNanos = decision.resetNanos(index);
    Rate rate = decision.appliedLimit().rate(index);
    if (decision.allowed()
        && decision.appliedLimit().algorithm().isBucket()
        && rate.kind() == Rate.Kind.ROLLING
        && rate.count() > 0) {
      double paceNanos = (double) rate.windowNanos() / rate.count();
      resetNanos = Math.max(resetNanos, (long) (paceNanos * decision.remaining(index)));
    }
    return seconds(resetNanos);
  }

  private static StringBuilder append(StringBuilder field, String item) {
    return field.append(field.isEmpty() ? "\"" : ", \"").append(item).append('"');
  }

  /** A structured string holds only ASCII, and a Java method's name need not. */
  private static String policyName(Limit limit) {
    return UriUtils.encodePath(limit.policy(), StandardCharsets.UTF_8);
  }

  private static String itemName(String policy, Limit limit, Rate rate) {
    return limit.rateCount() > 1 || limit.hasPlaces() ? policy + '-' + rate.window() : policy;
  }

  private static String placesName(String policy, Limit limit) {
    return limit.rateCount() > 0 ? policy + "-concurrent" : policy;
  }

  /** What {@code violated-policies} lists: the policies or, by draft 12, the exceeded items. */
  List<String> violated(RateLimitExceededException refusal) {
    if (!draft12 || !(refusal.decision() instanceof Admission admission)) {
      return refusal.policies();
    }
    Set<String> items = new LinkedHashSet<>();
    for (int i = 0; i < admission.charges().size(); i++) {
      StoreDecision decision = admission.decision(i);
      if (decision != null && admission.refuses(i)) {
        items.addAll(exceeded(decision, admission.charges().get(i).cost()));
      }
    }
    return items.isEmpty() ? refusal.policies() : List.copyOf(items);
  }

  /** A refusal that no one rate explains, as in a queue, goes to the fullest. */
  private static List<String> exceeded(StoreDecision refusal, long cost) {
    Limit limit = refusal.appliedLimit();
    String name = policyName(limit);
    List<String> items = new ArrayList<>();
    for (int index = 0; index < limit.rateCount(); index++) {
      if (refusal.room(index) < Math.max(1, cost)
          || (!refusal.isAboutPlaces() && index == refusal.fullestRate())) {
        items.add(itemName(name, limit, limit.rate(index)));
      }
    }
    if (limit.hasPlaces() && (refusal.freePlaces() == 0 || refusal.isAboutPlaces())) {
      items.add(placesName(name, limit));
    }
    return items;
  }

  private static void writeLegacy(StoreDecision decision, BiConsumer<String, String> response) {
    long resetNanos =
        decision.allowed() && !decision.isAboutPlaces()
            ? decision.resetNanos(decision.fullestRate())
            : decision.retryAfterNanos();
    long epochNanos = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    response.accept("X-RateLimit-Limit", Long.toString(decision.limit()));
    response.accept("X-RateLimit-Remaining", Long.toString(decision.remaining()));
    response.accept("X-RateLimit-Reset", Long.toString(seconds(epochNanos + resetNanos)));
  }
}
