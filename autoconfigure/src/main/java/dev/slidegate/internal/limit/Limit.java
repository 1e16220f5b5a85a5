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
  private final Quota[] quotas;
  private final long capacity;
  private final boolean calendar;

  /** The rates alone, if there is a {@code concurrent} part too. */
  private final @Nullable Limit rates;

  /** The latest result of {@link #in}, which most policies ask for with one calendar only. */
  private volatile @Nullable Limit latestIn;

  Limit(String policy, Algorithm algorithm, List<Quota> quotas) {
    List<Quota> counted =
        quotas.stream().filter(quota -> quota.kind() != Rate.Kind.CONCURRENT).toList();
    this.policy = policy;
    this.algorithm = algorithm;
    this.quotas = quotas.toArray(Quota[]::new);
    this.capacity = counted.stream().mapToLong(Quota::capacity).min().orElse(Long.MAX_VALUE);
    this.calendar = counted.stream().anyMatch(quota -> quota.kind().isCalendar());
    this.rates = counted.size() == quotas.size() ? null : new Limit(policy, algorithm, counted);
  }

  public String policy() {
    return policy;
  }

  public Algorithm algorithm() {
    return algorithm;
  }

  public int size() {
    return quotas.length;
  }

  public Quota quota(int index) {
    return quotas[index];
  }

  public List<Quota> quotas() {
    return List.of(quotas);
  }

  public boolean isUnlimited() {
    return quotas.length == 0;
  }

  /** The highest cost that can ever pass. */
  public long capacity() {
    return capacity;
  }

  /** Whether its last part is {@code concurrent}. */
  public boolean hasPlaces() {
    return rates != null;
  }

  /** How many calls may be in flight, if it {@link #hasPlaces}. */
  public long places() {
    return quotas[quotas.length - 1].count();
  }

  /** The limit without its {@code concurrent} part, and so perhaps unlimited. */
  public Limit withoutPlaces() {
    return rates != null ? rates : this;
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
          new Limit(
              policy, algorithm, quotas().stream().map(quota -> quota.in(keyCalendar)).toList());
      latestIn = known;
    }
    return known;
  }

  private boolean follows(BillingCalendar keyCalendar) {
    for (Quota quota : quotas) {
      if (quota.kind().isCalendar() && !quota.calendar().equals(keyCalendar)) {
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
            && Arrays.equals(quotas, limit.quotas));
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(quotas);
  }

  /** Text that the parser reads back. */
  @Override
  public String toString() {
    return isUnlimited()
        ? "unlimited"
        : Arrays.stream(quotas).map(Quota::toString).collect(Collectors.joining(", "));
  }
}
