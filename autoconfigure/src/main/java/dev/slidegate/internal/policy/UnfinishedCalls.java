package dev.slidegate.internal.policy;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The permits of this instance's calls under {@code count} that have not ended, and so may yet be
 * given back. Keys share a few stripes, each of which is its own lock.
 */
public final class UnfinishedCalls {
  private static final int STRIPES = 16;

  private final Stripe[] stripes =
      Stream.generate(Stripe::new).limit(STRIPES).toArray(Stripe[]::new);

  /** The unfinished calls of some keys. Hold its monitor to make a take and its entry one step. */
  public static final class Stripe {
    private final Map<String, Long> permits = new HashMap<>();
    private long givenBack;

    public synchronized void begin(String key, long cost) {
      permits.merge(key, cost, Long::sum);
    }

    public synchronized void end(String key, long cost, boolean gaveBack) {
      permits.computeIfPresent(key, (unused, held) -> held == cost ? null : held - cost);
      givenBack += gaveBack ? 1 : 0;
    }

    public synchronized long permits(String key) {
      return permits.getOrDefault(key, 0L);
    }

    /** How many calls have given permits back. If it has moved, a refusal may be out of date. */
    public synchronized long givenBack() {
      return givenBack;
    }
  }

  public Stripe of(String key) {
    return stripes[key.hashCode() & (STRIPES - 1)];
  }
}
