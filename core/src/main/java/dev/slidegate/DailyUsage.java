package dev.slidegate;

import java.time.LocalDate;

/**
 * What one key used on one day, under a policy with {@code history}. It never changes, and a
 * controller can return it as JSON. It is for calling, not for implementing: later releases add
 * methods.
 */
public interface DailyUsage {
  /** The day in the key's {@code zone} on which the calls were admitted. */
  LocalDate date();

  /** All permits of that day: those within the quota, from credits and in overage. */
  long used();

  /** The permits that the prepaid balance paid for. */
  long fromCredits();

  /** The permits beyond both the quota and the balance. */
  long overage();
}
