package dev.slidegate.internal.fleet;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Billing;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.limit.WideMath;
import dev.slidegate.internal.store.Reading;
import dev.slidegate.internal.store.ShareBound;
import dev.slidegate.internal.window.Mark;
import dev.slidegate.internal.window.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One operation on a {@link KeyState} at one time. Places go by the store's own clock even in a
 * test.
 */
final class KeyStep {
  private final KeyState state;
  private final Operation operation;
  private final Limit limit;
  private final long nowNanos;
  private final long storeNanos;
  private final long leaseNanos;
  private final @Nullable Billing billing;
  private long turnNanos;
  private long shareWaitNanos;
  private boolean shareHasPlace = true;

  /** When permits were taken, in which generation of the windows, and how they were booked. */
  private record Stamp(long nanos, long generation, Account.@Nullable Booking booking) {}

  KeyStep(KeyState state, Operation operation, long storeNanos, long leaseNanos) {
    this.state = state;
    this.operation = operation;
    this.billing = operation.limit().billing();
    this.limit = onStoreClock(operation.limit());
    this.storeNanos = storeNanos;
    this.leaseNanos = leaseNanos;
    this.nowNanos =
        Math.max(
            state.latestNanos,
            operation.clockMicros() == StoreClock.OWN_MICROS
                ? storeNanos
                : 1000 * operation.clockMicros());
    state.places.values().removeIf(lapseNanos -> lapseNanos <= storeNanos);
    while (!state.blocks.isEmpty() && state.blocks.get(0).dateNanos() <= nowNanos) {
      KeyState.Block due = state.blocks.remove(0);
      state.windows.stream()
          .filter(window -> !window.rate().kind().isCalendar())
          .forEach(
              window ->
                  window.add(
                      rateOf(window),
                      due.permits(),
                      due.dateNanos(),
                      true,
                      MemoryAccount.UNBOUNDED));
      state.latestNanos = Math.max(state.latestNanos, due.dateNanos());
    }
  }

  /** Null unless the reply took permits under a billed limit. */
  static Account.@Nullable Booking bookingOf(Reply taken) {
    return taken.stamp() instanceof Stamp stamp ? stamp.booking : null;
  }

  private Rate rateOf(Window window) {
    return limit.rates().stream().filter(window::counts).findFirst().orElse(window.rate());
  }

  /**
   * Measures a share's part against the whole key, if that could be read. Call it before either is
   * applied.
   */
  void boundBy(@Nullable KeyStep whole, ShareBound bound) {
    if (whole == null) {
      return;
    }
    Action asked = whole.operation.action();
    long needed = asked instanceof Action.Take take ? take.needed() : ((Action.Probe) asked).cost();
    for (Rate rate : whole.limit.rates()) {
      if (!rate.kind().isCalendar()) {
        shareWaitNanos =
            Math.max(
                shareWaitNanos,
                bound.waitNanos(
                    whole.limit.algorithm(),
                    rate,
                    whole.window(rate),
                    window(rate),
                    needed,
                    whole.nowNanos));
      }
    }
    shareHasPlace =
        !limit.hasPlaces()
            || bound.hasPlace(
                state.places.size(), whole.limit.places() - whole.state.places.size());
  }

  /** False for a take that does not fit. */
  boolean hasRoom() {
    if (!(operation.action() instanceof Action.Take take)) {
      return true;
    }
    long fromNanos = Math.max(nowNanos - take.catchUpNanos(), state.latestNanos);
    turnNanos = fromNanos;
    for (Rate rate : limit.rates()) {
      turnNanos = Math.max(turnNanos, fromNanos + waitNanos(rate, 0, take.needed(), fromNanos));
    }
    return turnNanos <= nowNanos
        && shareWaitNanos == 0
        && shareHasPlace
        && !(limit.hasPlaces() && state.places.size() >= limit.places());
  }

  /** Takes whether every take of its group has room. */
  Reply apply(boolean room) {
    Action action = operation.action();
    if (action instanceof Action.Take take) {
      return room ? take(take) : reply(null, 0, take.needed(), 0);
    } else if (action instanceof Action.Probe probe) {
      return reply(null, probe.ahead(), probe.cost(), 0);
    } else if (action instanceof Action.Prefetch block) {
      return prefetch(block);
    } else if (action instanceof Action.Claim claim) {
      return reply(claim(claim) ? new Stamp(nowNanos, state.generation, null) : null, 0, 0, 0);
    } else if (action instanceof Action.Refund refund
        && refund.taken().stamp() instanceof Stamp stamp) {
      refund(stamp, refund.permits());
    } else if (action instanceof Action.Charge charge) {
      limit.rates().forEach(rate -> charge(rate, charge.permits()));
    } else if (action instanceof Action.Book book) {
      book(book);
    } else if (action instanceof Action.WriteBack owed) {
      limit.rates().forEach(rate -> charge(rate, unexpired(rate, owed)));
    } else if (action instanceof Action.Renew renew) {
      renew.leases().forEach(this::hold);
    } else if (action instanceof Action.Release release) {
      state.changed |= state.places.remove(release.lease()) != null;
    } else if (action instanceof Action.Reset reset) {
      state.reset(nowNanos, reset.rememberNanos());
    } else if (action instanceof Action.ResetWindow reset) {
      forget(reset.rate());
    }
    return reply(null, 0, 0, 0);
  }

  private void forget(Rate rate) {
    state.changed |= state.windows.removeIf(window -> window.counts(rate));
    if (rate.kind() == Rate.Kind.ROLLING && limit.rateCount() == 1) {
      state.blocks.clear();
    }
    Rate quota = limit.quota();
    if (billing != null && quota != null && quota.windowNanos() == rate.windowNanos()) {
      state.account().startAfresh();
    }
  }

  private Reply take(Action.Take take) {
    Account.Booking booking = null;
    if (take.cost() > 0) {
      booking = book(take.key(), take.cost(), nowNanos);
      limit.rates().forEach(rate -> add(rate, take.cost(), turnNanos, take.refundable()));
    }
    UUID lease = take.lease();
    if (lease != null) {
      hold(lease);
    }
    return reply(new Stamp(turnNanos, state.generation, booking), 0, 0, 0);
  }

  private void hold(UUID lease) {
    state.places.put(lease, storeNanos + leaseNanos);
    state.changed = true;
  }

  private Reply prefetch(Action.Prefetch block) {
    long permits = block.permits();
    for (Rate rate : limit.rates()) {
      long half = (window(rate).remaining(rate, nowNanos) - prefetched()) / 2;
      permits = half < block.cost() ? 0 : Math.min(permits, half);
    }
    long dateNanos = nowNanos + block.spanNanos();
    if (permits > 0) {
      limit.rates().forEach(this::keptWindow);
      state.blocks.add(new KeyState.Block(dateNanos, permits));
      state.latestNanos = nowNanos;
      state.changed = true;
    }
    return reply(new Stamp(dateNanos, state.generation, null), 0, 0, permits);
  }

  private void book(Action.Book book) {
    Reply admission = book.admission();
    long nanos = admission == null ? nowNanos - book.ageNanos() : 1000 * admission.nowMicros();
    Account.Booking booking = book(book.key(), book.permits(), nanos);
    for (Rate rate : limit.rates()) {
      boolean inPeriod =
          rate.equals(limit.quota())
              ? account().isPresent(rate, nanos, nowNanos)
              : !rate.kind().isCalendar()
                  || nanos >= rate.calendar().periodStart(rate.kind(), nowNanos);
      // What was admitted before a reset is billed, and no longer counts.
      if (inPeriod && booking != null && (admission != null || nanos >= state.resetNanos)) {
        if (book.permits() > 0) {
          charge(rate, book.permits());
        } else {
          window(rate).giveBack(-booking.split().total(), nowNanos);
        }
      }
    }
  }

  private Account.@Nullable Booking book(@Nullable String key, long permits, long nanos) {
    return billing == null || key == null
        ? null
        : note(account().book(key, limit, billing, permits, nanos, nowNanos));
  }

  private Account.@Nullable Booking note(Account.@Nullable Booking booking) {
    state.latestNanos =
        Math.max(state.latestNanos, booking != null && !limit.hasRates() ? nowNanos : 0);
    state.changed = true;
    if (booking != null && billing != null && billing.history()) {
      Account.Split split = booking.split();
      state.booked.add(
          new Ledger.Day(
              booking.key(),
              new Ledger.Used(booking.day(), split.total(), split.credits(), split.overage())));
    }
    return booking;
  }

  /** The key's account, in step with its quota's window. */
  private Account account() {
    Rate quota = limit.quota();
    if (quota != null) {
      state.account().follow(quota, window(quota).used(quota, nowNanos));
    }
    return state.account();
  }

  private void refund(Stamp stamp, long permits) {
    Account.Booking booking = stamp.booking;
    if (booking != null) {
      note(account().refund(booking, permits));
    }
    if (stamp.generation != state.generation) {
      return;
    }
    state.changed = true;
    for (int index = 0; index < state.blocks.size(); index++) {
      KeyState.Block block = state.blocks.get(index);
      if (block.dateNanos() == stamp.nanos && block.permits() >= permits) {
        state.blocks.set(index, new KeyState.Block(block.dateNanos(), block.permits() - permits));
        state.blocks.removeIf(each -> each.permits() == 0);
        return;
      }
    }
    limit.rates().forEach(rate -> window(rate).giveBack(permits, stamp.nanos));
  }

  private void charge(Rate rate, long permits) {
    long fitting = Math.min(permits, window(rate).maxOverdraft(rate, nowNanos));
    if (fitting > 0) {
      add(rate, fitting, nowNanos, true);
    }
  }

  /** What these admissions alone would have left in a window. */
  private long unexpired(Rate rate, Action.WriteBack owed) {
    Window alone = Window.of(limit.algorithm(), rate);
    for (Action.Admitted admitted : owed.admissions()) {
      long nanos = nowNanos - admitted.ageNanos();
      if (admitted.permits() > 0
          && nanos > Math.max(state.resetNanos, 1000 * owed.policyResetMicros())) {
        alone.add(rate, admitted.permits(), nanos, false, MemoryAccount.UNBOUNDED);
      }
    }
    return alone.used(rate, nowNanos);
  }

  private boolean claim(Action.Claim claim) {
    long id = Mark.id(claim.name());
    if (state.windows.stream()
        .anyMatch(
            window -> window instanceof Mark mark && mark.id() == id && !mark.isEmpty(nowNanos))) {
      return false;
    }
    state.windows.add(new Mark(id, 1, nowNanos + claim.durationNanos()));
    state.latestNanos = nowNanos;
    state.changed = true;
    return true;
  }

  private void add(Rate rate, long permits, long nanos, boolean open) {
    keptWindow(rate).add(rate, permits, nanos, open, MemoryAccount.UNBOUNDED);
    state.latestNanos = nanos;
    state.changed = true;
  }

  private long waitNanos(Rate rate, long ahead, long cost, long nanos) {
    if (cost > 0 && billing != null && rate.equals(limit.quota())) {
      if (account().fits(rate, billing, ahead + cost)) {
        return 0;
      }
      return account().fitsAfterTurn(rate, billing, cost)
          ? window(rate).resetNanos(rate, nanos)
          : WideMath.HUGE;
    }
    return cost == 0 ? 0 : window(rate).waitNanos(rate, ahead + prefetched(), cost, nanos);
  }

  private long prefetched() {
    return state.blocks.stream().mapToLong(KeyState.Block::permits).sum();
  }

  private Reply reply(@Nullable Stamp stamp, long ahead, long needed, long granted) {
    List<Reading> readings = new ArrayList<>(limit.rateCount());
    long longestNanos = (shareWaitNanos + 999) / 1000 * 1000;
    for (Rate rate : limit.rates()) {
      // A caller who comes back in time finds the clock no finer than a microsecond.
      long waitNanos = (waitNanos(rate, ahead, needed, nowNanos) + 999) / 1000 * 1000;
      Reading own = Reading.of(window(rate), rate, waitNanos, nowNanos);
      if (billing != null && rate.equals(limit.quota())) {
        own =
            new Reading(
                account().room(rate),
                window(rate).resetNanos(rate, nowNanos),
                own.used(),
                own.clearNanos());
      }
      longestNanos = Math.max(longestNanos, waitNanos);
      readings.add(
          state.blocks.isEmpty()
              ? own
              : new Reading(
                  Math.max(0, own.remaining() - prefetched()),
                  own.resetNanos(),
                  own.used() + prefetched(),
                  state.blocks.get(state.blocks.size() - 1).dateNanos()
                      + rate.windowNanos()
                      - nowNanos));
    }
    return new Reply(
        operation.limit(),
        stamp,
        longestNanos,
        readings,
        state.places.size(),
        granted,
        nowNanos / 1000,
        null,
        billing == null ? null : account().reading(billing));
  }

  /** The key's window for a rate, or an empty stand-in that is not kept. */
  private Window window(Rate rate) {
    for (Window window : state.windows) {
      if (window.counts(rate) && window.suits(limit.algorithm())) {
        return window;
      }
    }
    return Window.of(limit.algorithm(), rate);
  }

  private Window keptWindow(Rate rate) {
    Window window = window(rate);
    if (!state.windows.contains(window)) {
      state.windows.add(window);
    }
    return window;
  }

  /** The store's clock is the wall clock, whatever this instance's has drifted. */
  private static Limit onStoreClock(Limit limit) {
    for (int index = 0; index < limit.rateCount(); index++) {
      BillingCalendar calendar = limit.rate(index).calendar();
      if (calendar.driftNanos() != 0) {
        return limit.with(
            limit.rates().stream().map(rate -> rate.in(calendar.withDrift(0))).toList(),
            limit.concurrent());
      }
    }
    return limit;
  }
}
