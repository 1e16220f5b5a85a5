package dev.slidegate.support;

import java.util.ArrayList;
import java.util.List;

/** Every permit ever admitted to one key: the brute-force model of a sliding window. */
public final class Ledger {
  private final List<Permit> permits = new ArrayList<>();

  /** Equal calls are still two calls. */
  public record Permit(int serial, long nanos, long cost) {}

  private int serial;

  public Permit add(long nanos, long cost) {
    Permit permit = new Permit(serial++, nanos, cost);
    permits.add(permit);
    return permit;
  }

  public void giveBack(Permit permit) {
    permits.remove(permit);
  }

  /** The permits in the span that ends now, its start left out. */
  public long inLast(long spanNanos, long nowNanos) {
    return permits.stream()
        .filter(permit -> permit.nanos > nowNanos - spanNanos)
        .mapToLong(Permit::cost)
        .sum();
  }
}
