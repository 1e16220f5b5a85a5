package dev.slidegate.internal.limit;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The rates that a policy, or one of its tiers, applies together, shortest window first. A limit
 * without rates is unlimited. Limits are compared by identity: a change makes a new one.
 */
public final class Limit {
  private final String policy;
  private final Algorithm algorithm;
  private final Quota[] quotas;
  private final long capacity;

  Limit(String policy, Algorithm algorithm, List<Quota> quotas) {
    this.policy = policy;
    this.algorithm = algorithm;
    this.quotas = quotas.toArray(Quota[]::new);
    this.capacity = quotas.stream().mapToLong(Quota::capacity).min().orElse(Long.MAX_VALUE);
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

  @Override
  public String toString() {
    return isUnlimited()
        ? "unlimited"
        : Arrays.stream(quotas).map(Quota::toString).collect(Collectors.joining(", "));
  }
}
