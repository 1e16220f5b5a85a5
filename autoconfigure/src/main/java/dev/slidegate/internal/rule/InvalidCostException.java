package dev.slidegate.internal.rule;

/** A call's cost is no whole number from zero up. Over HTTP that is the client's fault. */
public final class InvalidCostException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  InvalidCostException(String policy) {
    super("The cost of this call under policy " + policy + " must be a whole number, zero or more");
  }
}
