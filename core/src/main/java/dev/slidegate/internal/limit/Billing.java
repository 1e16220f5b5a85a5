package dev.slidegate.internal.limit;

import java.time.Instant;
import java.time.LocalDate;

/**
 * What a key's store books beside its counts.
 *
 * @param credits whether a call past the quota spends the key's prepaid balance
 * @param history whether its usage is kept by day
 * @param calendar whose days those are
 */
public record Billing(boolean credits, boolean history, BillingCalendar calendar) {
  /** The day of a time since the epoch. */
  public LocalDate day(long epochNanos) {
    return LocalDate.ofInstant(Instant.EPOCH.plusNanos(epochNanos), calendar.zone());
  }
}
