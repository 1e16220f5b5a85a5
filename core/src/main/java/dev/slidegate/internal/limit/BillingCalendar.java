package dev.slidegate.internal.limit;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/**
 * When one key's calendar rates start afresh: at midnight in a zone, weeks on Monday, and months on
 * the billing day. Times are nanoseconds since the epoch.
 *
 * @param billingDay from 1 to 31; a shorter month uses its last day
 * @param driftNanos how far the wall clock is ahead of this instance's {@code TimeSource}
 * @param guessed whether it stands in for a calendar that could not be looked up
 */
public record BillingCalendar(ZoneId zone, int billingDay, long driftNanos, boolean guessed) {
  public static final BillingCalendar UTC = new BillingCalendar(ZoneOffset.UTC, 1, 0);

  public BillingCalendar(ZoneId zone, int billingDay, long driftNanos) {
    this(zone, billingDay, driftNanos, false);
  }

  public BillingCalendar withDrift(long nanos) {
    return nanos == driftNanos ? this : new BillingCalendar(zone, billingDay, nanos, guessed);
  }

  public boolean turnsWith(BillingCalendar other) {
    return billingDay == other.billingDay && zone.equals(other.zone);
  }

  /** The first boundary after a time. */
  public long boundaryAfter(Rate.Kind kind, long epochNanos) {
    return boundary(kind, epochNanos, 1);
  }

  /** The start of the period that a time lies in. */
  public long periodStart(Rate.Kind kind, long epochNanos) {
    return boundary(kind, epochNanos, 0);
  }

  /** The length of the period that a time lies in. */
  public long periodNanos(Rate.Kind kind, long epochNanos) {
    return boundary(kind, epochNanos, 1) - boundary(kind, epochNanos, 0);
  }

  /**
   * The end of a period that opens now. It is at least half a period after the end of the one
   * before, which matters only if the key's calendar has changed: a change then frees nothing.
   */
  public long periodEnd(Rate.Kind kind, long epochNanos, long previousEndNanos) {
    return boundaryAfter(kind, Math.max(epochNanos, previousEndNanos + halfPeriodNanos(kind) - 1));
  }

  public static long halfPeriodNanos(Rate.Kind kind) {
    return Rate.of(0, kind).windowNanos() / 2;
  }

  /** The start of a time's period, or of one so many periods later. */
  private long boundary(Rate.Kind kind, long epochNanos, int later) {
    LocalDate today = LocalDate.ofInstant(Instant.EPOCH.plusNanos(epochNanos), zone);
    int offset = startNanos(kind, today, 0) > epochNanos ? -1 : 0;
    // Where clocks go back across midnight, the next day has begun while the date still lags.
    offset += startNanos(kind, today, offset + 1) <= epochNanos ? 1 : 0;
    return startNanos(kind, today, offset + later);
  }

  private long startNanos(Rate.Kind kind, LocalDate date, int periodsLater) {
    LocalDate first =
        switch (kind) {
          case DAY -> date.plusDays(periodsLater);
          case WEEK -> date.with(DayOfWeek.MONDAY).plusWeeks(periodsLater);
          case MONTH -> {
            YearMonth month = YearMonth.from(date).plusMonths(periodsLater);
            yield month.atDay(Math.min(billingDay, month.lengthOfMonth()));
          }
          default -> throw new IllegalArgumentException(kind + " is no calendar rate");
        };
    return ChronoUnit.NANOS.between(Instant.EPOCH, first.atStartOfDay(zone).toInstant());
  }
}
