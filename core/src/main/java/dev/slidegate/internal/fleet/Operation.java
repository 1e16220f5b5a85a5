package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.store.ShareBound;
import dev.slidegate.internal.text.KeyDigests;
import org.jspecify.annotations.Nullable;

/**
 * One thing asked of one key.
 *
 * @param policy as the store spells it
 * @param digest the key's
 * @param part empty for the key's own windows, or the name of further state that is kept beside
 *     them
 * @param limit the reply has a reading for each of its rates
 * @param clockMicros from {@link StoreClock#micros}
 * @param bound null unless it takes or probes a share's part, right after the same operation on the
 *     whole key. Its take then has room, and its reply no wait, only within that bound.
 */
public record Operation(
    String policy,
    String digest,
    String part,
    Limit limit,
    Action action,
    long clockMicros,
    @Nullable ShareBound bound) {

  public Operation(
      String policy, String digest, String part, Limit limit, Action action, long clockMicros) {
    this(policy, digest, part, limit, action, clockMicros, null);
  }

  /** The part that counts what a share holds. It is empty for no share. */
  static String partOf(@Nullable Share share) {
    return share == null ? "" : "share|" + KeyDigests.of(share.name());
  }

  Operation within(ShareBound ofShare) {
    return new Operation(policy, digest, part, limit, action, clockMicros, ofShare);
  }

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
