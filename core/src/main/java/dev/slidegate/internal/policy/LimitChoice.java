package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a policy's expressions said about one key's limit.
 *
 * @param own what {@code limit-from} gave
 * @param calendar when the key's calendar rates turn
 * @param guessed whether a look-up failed and no earlier answer is known, so that the policy's own
 *     stands in
 * @param again asks the expressions anew, which may block. Null if there are none.
 */
public record LimitChoice(
    @Nullable Limit own,
    @Nullable String tier,
    BillingCalendar calendar,
    boolean guessed,
    @Nullable Supplier<LimitChoice> again) {
  /** The policy's own limit. */
  public static final LimitChoice NONE = new LimitChoice(null, null, BillingCalendar.UTC);

  public LimitChoice(@Nullable Limit own, @Nullable String tier, BillingCalendar calendar) {
    this(own, tier, calendar, false, null);
  }

  /** Where a key's limit comes from. */
  public enum Source {
    OVERRIDE,
    LIMIT_FROM,
    TIER,
    LIMIT,
    /** The look-up needs a request, or has failed. */
    UNKNOWN
  }
}
