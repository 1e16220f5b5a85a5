package dev.slidegate.internal.actuate;

import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.SettingException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the end of an override or a pause: an instant, a date, or {@code period}. */
final class Until {
  private static final Duration LONGEST = Duration.ofDays(3660);

  private Until() {}

  /**
   * The time from now until then.
   *
   * @param key is asked only if the text needs the key's calendar
   * @param override the parts that are being overridden, whose period comes before the key's
   *     longest
   */
  static long nanos(
      Policy policy, String text, Supplier<KeyReading> key, @Nullable Limit override) {
    Instant end = Fields.read("until", text, () -> parse(text.strip(), key, override));
    Duration left = Duration.between(now(policy), end);
    if (left.isNegative() || left.isZero()) {
      throw new SettingException(
              "is in the past", "It is now " + KeyListing.format(now(policy)) + ".")
          .at("until", text);
    }
    if (left.compareTo(LONGEST) > 0) {
      throw new SettingException("is more than ten years away", "Give an earlier end.")
          .at("until", text);
    }
    return left.toNanos();
  }

  private static Instant parse(String text, Supplier<KeyReading> key, @Nullable Limit override) {
    if (text.equalsIgnoreCase("period")) {
      return periodEnd(key.get(), override);
    }
    try {
      return text.length() > "2027-01-31".length()
          ? OffsetDateTime.parse(text).toInstant()
          : LocalDate.parse(text).plusDays(1).atStartOfDay(calendar(key.get()).zone()).toInstant();
    } catch (DateTimeParseException e) {
      throw new SettingException(
          "is no instant, date or period",
          "Write one such as 2027-01-31T18:00:00Z, 2027-01-31 or period.");
    }
  }

  private static Instant periodEnd(KeyReading key, @Nullable Limit override) {
    Rate own = key.inspection().next().appliedLimit().quota();
    Rate quota = override != null && override.hasCalendar() ? override.quota() : own;
    if (quota == null) {
      throw new SettingException(
          "needs a calendar rate, and the key's limit has none", "Give a date or an instant.");
    }
    BillingCalendar calendar = calendar(key);
    // An open period keeps its end, even if the key's calendar has changed since.
    return key.inspection().usage().rates().stream()
        .filter(rate -> rate.window().equals(quota.window()))
        .flatMap(rate -> Stream.ofNullable(rate.periodEnd()))
        .findFirst()
        .orElseGet(
            () ->
                Instant.EPOCH.plusNanos(
                    calendar.boundaryAfter(
                        quota.kind(), ChronoUnit.NANOS.between(Instant.EPOCH, now(key.policy())))));
  }

  private static BillingCalendar calendar(KeyReading key) {
    BillingCalendar calendar = key.calendar();
    if (calendar == null) {
      throw new SettingException(
          "needs the key's zone and billing day, which cannot be looked up from here",
          "Give an instant, such as 2027-01-31T23:00:00Z.");
    }
    return calendar;
  }

  private static Instant now(Policy policy) {
    return policy.wallClock().instant(policy.nowNanos());
  }
}
