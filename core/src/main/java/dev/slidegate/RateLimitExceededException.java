package dev.slidegate;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call was refused. The message names the policies and never the key. It has no stack trace,
 * because a flood of refusals has to be cheap. It can be serialized, as a session or a message
 * broker may do.
 */
public final class RateLimitExceededException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Decision decision;
  private final List<String> policies;

  /**
   * Creates a refusal, as a test of an exception handler or a fallback needs.
   *
   * @param decision the refusal that holds the caller back longest
   * @param policies the names of all policies that refused
   * @throws IllegalArgumentException if the decision allows the call
   */
  public RateLimitExceededException(Decision decision, List<String> policies) {
    super(null, null, true, false);
    if (decision.allowed()) {
      throw new IllegalArgumentException("The decision is no refusal: " + decision);
    }
    this.decision = decision;
    this.policies = List.copyOf(policies);
  }

  /** Returns the refusal that holds the caller back longest. */
  public Decision decision() {
    return decision;
  }

  /** Returns the names of all policies that refused. */
  public List<String> policies() {
    return policies;
  }

  @Override
  public String getMessage() {
    String refused = "Refused by rate limit " + String.join(", ", policies);
    return decision.reason() == Reason.COST
        ? refused + ": the call costs more than the limit ever allows"
        : refused + " (" + decision.reason() + "), retry after " + decision.retryAfter();
  }

  /** A live decision leads to its key and its policy's table, which must not travel with it. */
  private Object writeReplace() {
    if (decision instanceof Refusal) {
      return this; // Some serializers replace until nothing changes.
    }
    return new RateLimitExceededException(
        new Refusal(
            decision.policy(),
            decision.limit(),
            decision.remaining(),
            decision.retryAfter(),
            decision.waited(),
            decision.reason()),
        policies);
  }

  private record Refusal(
      String policy,
      long limit,
      long remaining,
      Duration retryAfter,
      Duration waited,
      @Nullable Reason reason)
      implements Decision, Serializable {
    @Override
    public boolean allowed() {
      return false;
    }
  }
}
