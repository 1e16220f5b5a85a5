package dev.slidegate;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one key has used of its limit. It never changes, and a controller can return it as JSON. It
 * is for calling, not for implementing: later releases add methods.
 */
public interface Usage {
  /** The parts of the key's limit: shortest window first, and {@code concurrent} last. */
  List<Rate> rates();

  /** The end of the key's pause or ban, or null if it is open. */
  @Nullable Instant closedUntil();

  /**
   * Whether the shared store did not answer, so that the figures are this instance's own, or the
   * key's limit could not be looked up.
   */
  boolean degraded();

  /** The key's prepaid balance, which is 0 unless the policy has {@code credits}. */
  long credits();

  /** One part of a limit. */
  interface Rate {
    /** The window's name, such as {@code 1s}, {@code month} or {@code concurrent}. */
    String window();

    /** The count that the window allows. */
    long limit();

    /** What counts now, credits and overage included. An overdrawn key has more than its limit. */
    long used();

    /** What is left of {@link #limit}, never negative. */
    long remaining();

    /** How long until nothing is counted. It is zero for {@code concurrent}. */
    Duration resetAfter();

    /**
     * What a calendar rate's period has used beyond its limit and the key's credits. It is 0 for
     * other parts.
     */
    long overage();

    /** When a calendar rate's present period began, or null for other parts. */
    @Nullable Instant periodStart();

    /** When that period ends, or null for other parts. */
    @Nullable Instant periodEnd();
  }
}
