package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.SettingException;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The credits and the history of one policy's keys. Its methods block. */
public final class Accounts {
  private static final int MAX_ID_LENGTH = 200;
  private static final int PAGE = 2000;

  private final Fleet fleet;
  private final Ledger ledger;
  private final String policy;
  private final FleetStore store;

  Accounts(Fleet fleet, Ledger ledger, String policy, FleetStore store) {
    this.fleet = fleet;
    this.ledger = ledger;
    this.policy = policy;
    this.store = store;
  }

  /** Returns the balance. */
  public long topUp(String key, long amount, String id) {
    if (amount < -Rate.MAX_COUNT || amount > Rate.MAX_COUNT) {
      throw new SettingException(
          "A top-up of " + amount + " is out of range",
          "Use at most " + Rate.MAX_COUNT + " either way.");
    }
    if (id.isBlank() || id.length() > MAX_ID_LENGTH) {
      throw new SettingException(
          "The id of a top-up has " + id.strip().length() + " characters",
          "Give from 1 to " + MAX_ID_LENGTH + ", such as the payment's id.");
    }
    awaitSettlements();
    try {
      return available().topUp(storedName(), KeyDigests.of(key), key, amount, id.strip());
    } catch (SettingException e) {
      throw e;
    } catch (RuntimeException e) {
      throw fleet.connection().unconfirmed(e);
    } finally {
      store.forgetRefusals(key);
    }
  }

  /** Newest first. */
  public List<Ledger.TopUp> topUps(String key, int most) {
    return read(() -> available().topUps(storedName(), key, most));
  }

  /**
   * By key and date. The first page is read now, and the others as the stream gets to them, also
   * through its iterator. A null key means all.
   */
  public Stream<Ledger.Day> days(@Nullable String key, LocalDate from, LocalDate to) {
    if (to.isBefore(from)) {
      throw new SettingException(
          "The last day, " + to + ", is before the first, " + from, "Swap them.");
    }
    awaitSettlements();
    Function<Ledger.@Nullable Day, List<Ledger.Day>> after =
        last -> read(() -> available().days(storedName(), key, from, to, last, PAGE));
    return Stream.iterate(
            after.apply(null),
            page -> !page.isEmpty(),
            page -> page.size() < PAGE ? List.of() : after.apply(page.get(PAGE - 1)))
        .flatMap(List::stream);
  }

  private <T> T read(Supplier<T> query) {
    try {
      return query.get();
    } catch (NotAppliedException e) {
      throw new IllegalStateException(
          fleet.connection().backend().kind().title() + " does not answer", e);
    }
  }

  /** They travel on another connection than the ledger's, and would be overtaken. */
  private void awaitSettlements() {
    if (fleet.connection().isAvailable()) {
      store.awaitSettlements();
    }
  }

  private Ledger available() {
    if (!fleet.connection().isAvailable()) {
      throw new NotAppliedException(null);
    }
    return ledger;
  }

  private String storedName() {
    return fleet.state().storedName(policy);
  }
}
