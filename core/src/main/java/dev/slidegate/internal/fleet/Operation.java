package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Limit;

/**
 * One thing asked of one key.
 *
 * @param policy as the store spells it
 * @param digest the key's
 * @param part empty for the key's own windows, or the name of further state that is kept beside
 *     them
 * @param limit the reply has a reading for each of its rates
 * @param clockMicros from {@link StoreClock#micros}
 */
public record Operation(
    String policy, String digest, String part, Limit limit, Action action, long clockMicros) {
  /**
   * The part that counts the estimates of open calls a second time, so that thresholds can leave
   * them out.
   */
  public static final String ESTIMATES = "open";

  /** The part that a {@link Action.Claim} goes to. */
  public static final String CLAIMS = "notices";

  /**
   * Operations with the same route are on one server, and are applied in the order in which they
   * were sent.
   */
  public String route() {
    return policy + '|' + digest + (part.equals(CLAIMS) ? part : "");
  }
}
