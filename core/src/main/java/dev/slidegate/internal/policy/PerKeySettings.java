package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.Rate;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a policy does about single keys.
 *
 * @param notifyAt percentages, lowest first
 * @param ownLimits whether an expression may give each key a limit or a calendar of its own
 */
public record PerKeySettings(
    @Nullable Ban ban,
    List<Integer> notifyAt,
    boolean showKeys,
    long maxHoldNanos,
    boolean ownLimits) {
  public static final PerKeySettings DEFAULT =
      new PerKeySettings(null, List.of(), false, TimeUnit.HOURS.toNanos(1), false);

  /** {@code ban-after} and {@code ban-for}. */
  public record Ban(Rate after, long forNanos) {}
}
