package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Billing;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.WallClock;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/*
 * What this instance has admitted under a billed policy without the store, until it is booked there. Unlike a
 * write-back it is exact and never expires: a sum for each key and day, which leaves the map as it is sent and
 * returns if the store did nothing.
 */
final class Bookings {
  private static final System.Logger LOG = System.getLogger(Bookings.class.getName());

  /** The record, its key, its limit and its node in the map. */
  private static final int DAY_BYTES = 700;

  private final Fleet fleet;
  private final Sender sender;
  private final MemoryAccount memory;
  private final RecurringTask task;
  private final ConcurrentHashMap<KeyDay, Owed> owed = new ConcurrentHashMap<>();

  private record KeyDay(String key, LocalDate day) {}

  /** Its time is on the store clock's local one. */
  private record Owed(Limit limit, long permits, long nanos) {}

  /** When a call was admitted. */
  record Moment(LocalDate day, long nanos) {}

  Bookings(Fleet fleet, Sender sender, MemoryAccount memory) {
    this.fleet = fleet;
    this.sender = sender;
    this.memory = memory;
    this.task = new RecurringTask(fleet.thread(), this::send);
  }

  Moment now(Billing billing) {
    return new Moment(billing.day(epochNanos()), fleet.clock().local().nanos());
  }

  private long epochNanos() {
    TimeSource given = fleet.clock().given();
    return given == null ? WallClock.systemEpochNanos() : given.nanos();
  }

  /** Without room to note it, a call must not be admitted. */
  boolean hasRoom(String key, Moment moment) {
    return memory.freeBytes() >= DAY_BYTES || owed.containsKey(new KeyDay(key, moment.day));
  }

  /** Rolling rates are left to the write-back. */
  void add(String key, Limit limit, long permits, Moment moment) {
    if (permits != 0) {
      add(
          new KeyDay(key, moment.day),
          new Owed(
              limit.with(
                  limit.rates().stream().filter(rate -> rate.kind().isCalendar()).toList(), null),
              permits,
              moment.nanos));
    }
  }

  private void add(KeyDay name, Owed more) {
    owed.compute(
        name,
        (unused, before) -> {
          memory.add(before == null ? DAY_BYTES : 0);
          return before == null
              ? more
              : new Owed(
                  more.limit, before.permits + more.permits, Math.max(before.nanos, more.nanos));
        });
    task.start();
  }

  /** Has what is owed for a key go ahead of its next call. */
  void sendNow(String key) {
    if (!owed.isEmpty()) {
      owed.keySet().stream()
          .filter(name -> name.key.equals(key))
          .sorted(Comparator.comparing(KeyDay::day))
          .forEach(this::send);
    }
  }

  private boolean send() {
    if (fleet.connection().isAvailable()) {
      owed.keySet().stream()
          .sorted(Comparator.comparing(KeyDay::day))
          .limit(4L * fleet.connection().bulk())
          .forEach(this::send);
    }
    return !owed.isEmpty();
  }

  private void send(KeyDay name) {
    Owed sum = owed.remove(name);
    if (sum != null) {
      memory.add(-DAY_BYTES);
      var unused =
          sender
              .send(
                  KeyDigests.of(name.key),
                  sum.limit,
                  new Action.Book(
                      name.key, sum.permits, null, fleet.clock().local().nanos() - sum.nanos))
              .thenAccept(result -> result.ifNotApplied(() -> add(name, sum)));
    }
  }

  void forgetAll() {
    owed.keySet().forEach(name -> memory.add(owed.remove(name) == null ? 0 : -DAY_BYTES));
  }

  /**
   * Books all that the store still takes. The rest is left in the log, from where it can be billed.
   */
  void close() {
    int before;
    do {
      before = owed.size() + sender.kept().size();
      sender.resend();
      send();
      sender.awaitSettlements();
    } while (owed.size() + sender.kept().size() < before);
    sender
        .unansweredSettlements()
        .forEach(operation -> report("it knows whether it could book", operation));
    sender.kept().forEach(operation -> report("it could book", operation));
    owed.forEach((name, sum) -> report("it could book", sum.limit, sum.permits, name));
  }

  private void report(String before, Operation operation) {
    Billing billing = operation.limit().billing();
    if (operation.action() instanceof Action.Refund refund) {
      Account.Booking booking = KeyStep.bookingOf(refund.taken());
      if (booking != null) {
        report(
            before, operation.limit(), -refund.permits(), new KeyDay(booking.key(), booking.day()));
      }
    } else if (operation.action() instanceof Action.Book book && billing != null) {
      Reply admission = book.admission();
      long nanos =
          admission == null ? epochNanos() - book.ageNanos() : 1000 * admission.nowMicros();
      report(before, operation.limit(), book.permits(), new KeyDay(book.key(), billing.day(nanos)));
    }
  }

  private static void report(String before, Limit limit, long permits, KeyDay name) {
    LOG.log(
        System.Logger.Level.ERROR,
        "Policy %s stops before %s %s permits of key %s on %s."
            .formatted(
                limit.policy(),
                before,
                permits,
                Objects.requireNonNull(limit.billing()).history()
                    ? SettingException.quote(name.key)
                    : KeyDigests.of(name.key),
                name.day));
  }
}
