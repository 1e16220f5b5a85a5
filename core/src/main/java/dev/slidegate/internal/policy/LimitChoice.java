package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import org.jspecify.annotations.Nullable;

/**
 * What a policy's expressions said about one key's limit.
 *
 * @param own what {@code limit-from} gave
 * @param calendar when the key's calendar rates turn
 */
public record LimitChoice(@Nullable Limit own, @Nullable String tier, BillingCalendar calendar) {
  /** The policy's own limit. */
  public static final LimitChoice NONE = new LimitChoice(null, null, BillingCalendar.UTC);

  /** Where a key's limit comes from. */
  public enum Source {
    OVERRIDE,
    LIMIT_FROM,
    TIER,
    LIMIT,
    /** The look-up needs a request. */
    UNKNOWN
  }
}
