package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.SettingException;
import java.util.concurrent.TimeUnit;

/** A token bucket's capacity, as a policy states it. */
public sealed interface Burst {
  /** As many permits as the rate's count. */
  Burst DEFAULT = new OneWindow();

  /** A full bucket has to refill within this, which keeps every time inside a long and a double. */
  long MAX_REFILL_NANOS = TimeUnit.DAYS.toNanos(50 * 365);

  long capacity(Rate rate);

  /** Reads a count such as {@code 50} or a time such as {@code 2s}. */
  static Burst parse(String text) {
    return text.chars().anyMatch(Character::isLetter)
        ? new Span(Durations.parseNanos(text))
        : new Count(Numbers.parse(text, 1, Rate.MAX_COUNT));
  }

  /** One window's worth of each rate. */
  record OneWindow() implements Burst {
    @Override
    public long capacity(Rate rate) {
      return rate.count();
    }
  }

  /** A number of permits, which suits one rate only. */
  record Count(long permits) implements Burst {
    @Override
    public long capacity(Rate rate) {
      if (WideMath.mulAddDiv(permits, rate.windowNanos(), 0, rate.count()) > MAX_REFILL_NANOS) {
        throw new SettingException(
            "takes over 50 years to refill a burst of " + permits, "Lower the burst.");
      }
      return permits;
    }

    @Override
    public String toString() {
      return Long.toString(permits);
    }
  }

  /** What each rate refills in this time. */
  record Span(long nanos) implements Burst {
    @Override
    public long capacity(Rate rate) {
      long permits = WideMath.mulAddDiv(rate.count(), nanos, 0, rate.windowNanos());
      if (permits < 1 || permits > Rate.MAX_COUNT) {
        throw new SettingException(
            "gives a burst of %s room for %s permits at %s".formatted(this, permits, rate),
            "Choose a burst that holds from 1 to " + Rate.MAX_COUNT + " permits of every rate.");
      }
      return permits;
    }

    @Override
    public String toString() {
      return Durations.format(nanos);
    }
  }
}
