package dev.slidegate.internal.limit;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The parts that apply to a key together: its rates, shortest window first, and then {@code
 * concurrent}. A limit without parts is unlimited.
 */
public final class Limit {
  private final String policy;
  private final Algorithm algorithm;
  private final Rate[] rates;
  private final long capacity;
  private final boolean calendar;

  /** The rates alone, if there is a {@code concurrent} part too. */
  private final @Nullable Limit alone;

  /** The latest result of {@link #in}, which most policies ask for with one calendar only. */
  private volatile @Nullable Limit latestIn;

  Limit(String policy, Algorithm algorithm, List<Rate> rates) {
    List<Rate> counted =
        rates.stream().filter(rate -> rate.kind() != Rate.Kind.CONCURRENT).toList();
    this.policy = policy;
    this.algorithm = algorithm;
    this.rates = rates.toArray(Rate[]::new);
    this.capacity = counted.stream().mapToLong(Rate::capacity).min().orElse(Long.MAX_VALUE);
    this.calendar = counted.stream().anyMatch(rate -> rate.kind().isCalendar());
    this.alone = counted.size() == rates.size() ? null : new Limit(policy, algorithm, counted);
  }

  public String policy() {
    return policy;
  }

  public Algorithm algorithm() {
    return algorithm;
  }

  public int size() {
    return rates.length;
  }

  public Rate rate(int index) {
    return rates[index];
  }

  public List<Rate> rates() {
    return List.of(rates);
  }

  public int rateCount() {
    return withoutPlaces().size();
  }

  public boolean isUnlimited() {
    return rates.length == 0;
  }

  /** The highest cost that can ever pass. */
  public long capacity() {
    return capacity;
  }

  /** Whether its last part is {@code concurrent}. */
  public boolean hasPlaces() {
    return alone != null;
  }

  /** How many calls may be in flight, if it {@link #hasPlaces}. */
  public long places() {
    return rates[rates.length - 1].count();
  }

  /** The limit without its {@code concurrent} part, and so perhaps unlimited. */
  public Limit withoutPlaces() {
    return alone != null ? alone : this;
  }

  /** Whether it has rolling rates, and nothing else. */
  public boolean isRolling() {
    return !isUnlimited() && !calendar && !hasPlaces();
  }

  public boolean hasCalendar() {
    return calendar;
  }

  /** The same limit, with its calendar rates turning by a key's calendar. */
  public Limit in(BillingCalendar keyCalendar) {
    Limit known = latestIn;
    if (known == null || !known.follows(keyCalendar)) {
      known =
          new Limit(policy, algorithm, rates().stream().map(rate -> rate.in(keyCalendar)).toList());
      latestIn = known;
    }
    return known;
  }

  private boolean follows(BillingCalendar keyCalendar) {
    for (Rate rate : rates) {
      if (rate.kind().isCalendar() && !rate.calendar().equals(keyCalendar)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Limit limit
            && policy.equals(limit.policy)
            && algorithm == limit.algorithm
            && Arrays.equals(rates, limit.rates));
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(rates);
  }

  /** Text that the parser reads back. */
  @Override
  public String toString() {
    return isUnlimited()
        ? "unlimited"
        : Arrays.stream(rates).map(Rate::toString).collect(Collectors.joining(", "));
  }
}
