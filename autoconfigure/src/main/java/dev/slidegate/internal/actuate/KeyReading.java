package dev.slidegate.internal.actuate;

import dev.slidegate.Reason;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.figures.FiguresView;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.policy.LabelledKey;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicyFigures;
import dev.slidegate.internal.text.Names;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the next call with one key would meet, and the label by which listings show that key. */
record KeyReading(
    Policy policy,
    LabelledKey key,
    Limiter.Inspection inspection,
    boolean ownCalendars,
    FiguresView figures) {
  /** {@link Usage} in the endpoint's JSON, where times are seconds. */
  record UsageReport(
      List<RateReport> rates,
      @Nullable String closedUntil,
      boolean degraded,
      @Nullable Long credits) {}

  /** Only a calendar rate has the last four. */
  record RateReport(
      String window,
      long limit,
      long used,
      long remaining,
      double resetAfter,
      @Nullable Long overage,
      @Nullable String periodStart,
      @Nullable String periodEnd,
      @Nullable String zone) {}

  /** An address may have been counted in several forms. The fullest explains a refusal. */
  static KeyReading of(Limiter limiter, NamedKey named, boolean ownCalendars, FiguresView figures) {
    KeyReading fullest =
        named.forms().stream()
            .map(
                form ->
                    new KeyReading(
                        limiter.policy(), form, limiter.inspect(form.key()), ownCalendars, figures))
            .min(
                Comparator.comparing(KeyReading::isUntouched)
                    .thenComparingLong(reading -> reading.inspection.next().remaining()))
            .orElseThrow();
    if ((fullest.inspection.next().reason() == Reason.STORE
            && fullest.inspection.source() != LimitChoice.Source.UNKNOWN)
        || !limiter.policy().store().isAvailable()) {
      throw new StoreFailure("The key cannot be read, because its store does not answer.");
    }
    return fullest;
  }

  /** Whether anything is kept of the key. Counts that have left their windows leave no trace. */
  boolean seen() {
    return !isUntouched()
        || figures.recent(PolicyFigures.nameOf(policy), null).values().stream()
            .flatMap(tally -> tally.keys().stream())
            .anyMatch(refused -> refused.label().equals(key.label()));
  }

  /** Null if it is not known. */
  @Nullable BillingCalendar calendar() {
    return inspection.calendar() != null || ownCalendars
        ? inspection.calendar()
        : BillingCalendar.UTC;
  }

  private boolean isUntouched() {
    return inspection.usage().credits() == 0
        && inspection.source() != LimitChoice.Source.OVERRIDE
        && inspection.usage().closedUntil() == null
        && inspection.usage().rates().stream().allMatch(rate -> rate.used() == 0);
  }

  /** Null if the key is unlimited. */
  @Nullable Long remaining() {
    return inspection.next().appliedLimit().isUnlimited() ? null : inspection.next().remaining();
  }

  /** Null if no wait would help, as under a limit of 0. */
  @Nullable Double retryAfterSeconds() {
    return inspection.next().reason() == Reason.COST
        ? null
        : seconds(inspection.next().retryAfterNanos());
  }

  String limit() {
    return inspection.next().appliedLimit().toString();
  }

  String source() {
    return Names.of(inspection.source());
  }

  UsageReport usage() {
    Usage usage = inspection.usage();
    return new UsageReport(
        usage.rates().stream().map(this::report).toList(),
        format(usage.closedUntil()),
        usage.degraded(),
        KeyAccounts.hasCredits(policy) ? usage.credits() : null);
  }

  private RateReport report(Usage.Rate rate) {
    boolean calendar = rate.periodEnd() != null;
    return new RateReport(
        rate.window(),
        rate.limit(),
        rate.used(),
        rate.remaining(),
        seconds(rate.resetAfter().toNanos()),
        calendar ? rate.overage() : null,
        format(rate.periodStart()),
        format(rate.periodEnd()),
        calendar ? zoneName() : null);
  }

  private @Nullable String zoneName() {
    BillingCalendar calendar = calendar();
    return calendar == null
        ? null
        : calendar.zone().equals(ZoneOffset.UTC) ? "UTC" : calendar.zone().getId();
  }

  private static @Nullable String format(@Nullable Instant instant) {
    return instant == null ? null : KeyListing.format(instant);
  }

  /** Rounded up to a millisecond. */
  private static double seconds(long nanos) {
    return Math.ceil(nanos / 1e6) / 1e3;
  }
}
