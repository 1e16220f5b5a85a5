package dev.slidegate.internal.limit;

import java.time.Instant;
import java.time.LocalDate;

/**
 * What a key's store books beside its counts.
 *
 * @param credits whether a call past the quota spends the key's prepaid balance
 * @param history whether its usage is kept by day
 * @param calendar whose days those are
 * @param guessed whether the limit stands in for one that could not be looked up. Nobody pays on a
 *     guess, so all is booked as quota.
 */
public record Billing(boolean credits, boolean history, BillingCalendar calendar, boolean guessed) {
  /** The day of a time since the epoch. */
  public LocalDate day(long epochNanos) {
    return LocalDate.ofInstant(Instant.EPOCH.plusNanos(epochNanos), calendar.zone());
  }

  /** How much of a balance a call may spend. */
  public long spendable(long balance) {
    return credits && !guessed ? balance : 0;
  }
}
