package dev.slidegate;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A policy's answer to one call. It never changes. Implement it only in tests. Later releases may
 * add default methods.
 */
public interface Decision {

  /** Whether the call may go ahead. */
  boolean allowed();

  /** The name of the policy that decided. */
  String policy();

  /** The count of the rate with the fewest permits left, or {@link Long#MAX_VALUE} if unlimited. */
  long limit();

  /**
   * The permits left under that rate after this call, or {@link Long#MAX_VALUE} if unlimited. A
   * token bucket's {@code burst} can put it above {@link #limit()}.
   */
  long remaining();

  /**
   * How long until this policy passes the same call. For {@link Reason#LIMIT} this is exact if
   * there is no other traffic. It is an estimate for {@link Reason#QUEUE} and {@link Reason#STORE},
   * and zero for {@link Reason#COST} and for an allowed call.
   */
  Duration retryAfter();

  /** How long the caller waited for this answer. */
  Duration waited();

  /** Why the call was refused, or null if it was allowed. */
  @Nullable Reason reason();
}
