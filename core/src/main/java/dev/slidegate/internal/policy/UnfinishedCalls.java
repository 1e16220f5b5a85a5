package dev.slidegate.internal.policy;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The permits of this instance's calls under {@code count} that have not ended, and so may yet be
 * given back. Keys share a few stripes, each of which is its own lock.
 */
public final class UnfinishedCalls {
  private static final int STRIPES = 16;
  private static final int COUNTERS_PER_STRIPE = 256;

  private final Stripe[] stripes =
      Stream.generate(Stripe::new).limit(STRIPES).toArray(Stripe[]::new);

  /** The unfinished calls of some keys. Hold its monitor to make a take and its entry one step. */
  public static final class Stripe {
    private final Map<String, Long> permits = new HashMap<>();
    private int @Nullable [] givenBack;

    public synchronized void begin(String key, long cost) {
      permits.merge(key, cost, Long::sum);
    }

    public synchronized void end(String key, long cost, boolean gaveBack) {
      permits.computeIfPresent(key, (unused, held) -> held == cost ? null : held - cost);
      if (gaveBack) {
        if (givenBack == null) {
          givenBack = new int[COUNTERS_PER_STRIPE];
        }
        givenBack[counter(key)]++;
      }
    }

    public synchronized long permits(String key) {
      return permits.getOrDefault(key, 0L);
    }

    /**
     * How many calls have given permits back, of this key and the few that share its counter. If it
     * has moved, a refusal may be out of date.
     */
    public synchronized long givenBack(String key) {
      return givenBack == null ? 0 : givenBack[counter(key)];
    }

    private static int counter(String key) {
      return (key.hashCode() / STRIPES) & (COUNTERS_PER_STRIPE - 1);
    }
  }

  public Stripe of(String key) {
    return stripes[key.hashCode() & (STRIPES - 1)];
  }
}
