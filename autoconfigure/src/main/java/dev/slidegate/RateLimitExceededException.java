package dev.slidegate;

import java.util.List;

/**
 * A call was refused. The message names the policies and never the key. It has no stack trace,
 * because a flood of refusals has to be cheap.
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
   */
  public RateLimitExceededException(Decision decision, List<String> policies) {
    super(null, null, true, false);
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
}
