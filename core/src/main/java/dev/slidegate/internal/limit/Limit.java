package dev.slidegate.internal.limit;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What applies to a key together: its rates, shortest window first, and perhaps its places. */
public final class Limit {
  private final String policy;
  private final Algorithm algorithm;
  private final Rate[] rates;
  private final @Nullable Places places;
  private final @Nullable Billing billing;
  private final long capacity;
  private final boolean calendar;
  private final boolean longRate;

  /** The latest result of {@link #in}, which most policies ask for with one calendar only. */
  private volatile @Nullable Limit latestIn;

  private volatile @Nullable SharedLimit shared;

  Limit(
      String policy,
      Algorithm algorithm,
      List<Rate> rates,
      @Nullable Places places,
      @Nullable Billing billing) {
    this.policy = policy;
    this.algorithm = algorithm;
    this.rates = rates.toArray(Rate[]::new);
    this.places = places;
    this.billing = billing;
    Rate prepaid = billing != null && billing.credits() ? quota() : null;
    this.capacity =
        rates.stream()
            .mapToLong(rate -> rate.equals(prepaid) ? Rate.ENDLESS : rate.capacity())
            .min()
            .orElse(Long.MAX_VALUE);
    this.longRate = rates.stream().anyMatch(Rate::isLong);
    this.calendar = rates.stream().anyMatch(rate -> rate.kind().isCalendar());
  }

  public String policy() {
    return policy;
  }

  public Algorithm algorithm() {
    return algorithm;
  }

  public int rateCount() {
    return rates.length;
  }

  public Rate rate(int index) {
    return rates[index];
  }

  public List<Rate> rates() {
    return List.of(rates);
  }

  /** Whether no rate of it has a longer window. */
  public boolean isLongest(Rate rate) {
    return rates.length == 0 || rates[rates.length - 1].windowNanos() <= rate.windowNanos();
  }

  public boolean hasRates() {
    return rates.length > 0;
  }

  public boolean hasCalendar() {
    return calendar;
  }

  public boolean hasLongRate() {
    return longRate;
  }

  public boolean hasPlaces() {
    return places != null;
  }

  /** Whether its places find their own number. Each instance then counts them by itself. */
  public boolean isAdaptive() {
    return places != null && places.isAdaptive();
  }

  /** How many calls may be in flight, if it {@link #hasPlaces}. */
  public long places() {
    return Objects.requireNonNull(places).count();
  }

  public @Nullable Places concurrent() {
    return places;
  }

  /** Its longest calendar rate, which is the one that is billed. */
  public @Nullable Rate quota() {
    for (int index = rates.length - 1; index >= 0; index--) {
      if (rates[index].kind().isCalendar()) {
        return rates[index];
      }
    }
    return null;
  }

  /** Null unless its policy has {@code credits} or {@code history}. */
  public @Nullable Billing billing() {
    return billing;
  }

  public Limit with(@Nullable Billing other) {
    return Objects.equals(billing, other)
        ? this
        : new Limit(policy, algorithm, rates(), places, other);
  }

  /** Whether it refuses nothing. It may still count, in rates without end. */
  public boolean isUnlimited() {
    return places == null
        && capacity >= Rate.ENDLESS
        && (rates.length == 0 || rates[0].count() == Rate.ENDLESS);
  }

  /** Whether a store has anything to count. */
  public boolean counts() {
    return rates.length > 0 || places != null || (billing != null && billing.history());
  }

  /** The highest cost that can ever pass. */
  public long capacity() {
    return capacity;
  }

  /** Other parts under the same policy and algorithm. */
  public Limit with(List<Rate> newRates, @Nullable Places newPlaces) {
    return new Limit(policy, algorithm, newRates, newPlaces, billing);
  }

  public Limit withoutPlaces() {
    return places == null ? this : with(rates(), null);
  }

  public Limit withoutOverage() {
    return with(
        rates().stream()
            .map(rate -> rate.overage() == 0 ? rate : rate.resized(rate.count(), rate.count()))
            .toList(),
        places);
  }

  public SharedLimit shared() {
    SharedLimit known = shared;
    if (known == null) {
      known = SharedLimit.of(this);
      shared = known;
    }
    return known;
  }

  /** The same limit, with its calendar rates turning by a key's calendar. */
  public Limit in(BillingCalendar keyCalendar) {
    Limit known = latestIn;
    if (known == null || !known.follows(keyCalendar)) {
      known = with(rates().stream().map(rate -> rate.in(keyCalendar)).toList(), places);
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
            && Arrays.equals(rates, limit.rates)
            && Objects.equals(places, limit.places)
            && Objects.equals(billing, limit.billing));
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
        : Stream.concat(
                Stream.of(rates).filter(rate -> rate.count() != Rate.ENDLESS),
                Stream.ofNullable(places))
            .map(Object::toString)
            .collect(Collectors.joining(", "));
  }
}
