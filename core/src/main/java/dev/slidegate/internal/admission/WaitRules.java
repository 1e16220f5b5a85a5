package dev.slidegate.internal.admission;

import dev.slidegate.Reason;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.StoreDecision;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Whether a refused call waits, and when it tries again. */
final class WaitRules {
  private static final long NEVER = -1;

  /** How long a newcomer waits for unfinished calls under {@code count}. */
  private static final long UNFINISHED_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * A queue looks again this often where nothing wakes it: after another instance's reset or
   * refund, or a raise through {@code limit-from}.
   */
  private static final long MAX_REST_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Nor does the end of its call, and a free place should not stand idle for long. */
  private static final long REMOTE_PLACE_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private WaitRules() {}

  /** Whether the call is refused, but by limits that all let it wait as long as it takes. */
  static boolean isWorthWaitingFor(Attempt attempt, boolean listener, long waitedNanos) {
    if (attempt.allowed()) {
      return false;
    }
    for (int i = 0; i < attempt.charges.size(); i++) {
      if (attempt.refuses(i) && untilTurn(attempt, i, listener, waitedNanos) == NEVER) {
        return false;
      }
    }
    return true;
  }

  /** The time until a call that is worth waiting for tries again. */
  static long restNanos(Attempt refusal, boolean listener, long waitedNanos) {
    int index = refusal.decisiveIndex();
    long restNanos = Math.max(0, untilTurn(refusal, index, listener, waitedNanos));
    if (!refusal.charges.get(index).policy().isRemote()) {
      return restNanos;
    }
    boolean forPlace = refusal.decisive().cause() == Cause.CONCURRENT;
    return Math.min(restNanos, forPlace ? REMOTE_PLACE_REST_NANOS : MAX_REST_NANOS);
  }

  /** The longest that a call waits for a charge. */
  static long maxWaitNanos(Charge charge) {
    return Math.max(configuredNanos(charge), charge.isProvisional() ? UNFINISHED_NANOS : 0);
  }

  /** A call that gives up on unfinished calls is told to come back soon, not that it is over. */
  static void giveUp(Attempt refusal) {
    for (int i = 0; i < refusal.charges.size(); i++) {
      if (refusal.refuses(i) && refusal.dependsOnUnfinishedCalls(i)) {
        refusal.refuseForQueue(i, UNFINISHED_NANOS);
      }
    }
  }

  private static long untilTurn(Attempt attempt, int index, boolean listener, long waitedNanos) {
    StoreDecision refusal = Objects.requireNonNull(attempt.decision(index));
    if (listener) {
      return refusal.cause() != Cause.COST
          ? Math.min(refusal.retryAfterNanos(), MAX_REST_NANOS)
          : mayEverFit(attempt.charges.get(index)) ? MAX_REST_NANOS : NEVER;
    }
    boolean passes = refusal.reason() == Reason.LIMIT || refusal.reason() == Reason.QUEUE;
    long leftNanos = configuredNanos(attempt.charges.get(index)) - waitedNanos;
    if (refusal.cause() == Cause.CONCURRENT) {
      return leftNanos > 0 ? leftNanos : NEVER;
    }
    if (passes && refusal.retryAfterNanos() <= leftNanos) {
      return refusal.retryAfterNanos();
    }
    return waitedNanos < UNFINISHED_NANOS && attempt.dependsOnUnfinishedCalls(index)
        ? Math.min(UNFINISHED_NANOS - waitedNanos, Attempt.holdNanos(refusal))
        : NEVER;
  }

  private static long configuredNanos(Charge charge) {
    return charge.policy().settings().waiting().maxWaitNanos();
  }

  /** A top-up may pay for the cost, or a look-up that answers again make room for it. */
  private static boolean mayEverFit(Charge charge) {
    return !charge.isTooCostly() || charge.choice().guessed();
  }
}
