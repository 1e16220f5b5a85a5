package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Billing;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.store.KeyUsage;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/*
 * One key's prepaid balance, and how its quota's present period and the one before were paid for. A permit
 * comes from the quota, then from credits, and is overage only then; a refund goes the other way. What has been
 * booked is a fact, so a larger quota does not turn earlier overage or credits into quota.
 *
 * The quota's window says what the period has used in all, and when it turns.
 */
final class Account {
  /** Tells this account from one that has been cleared. */
  private long id = ThreadLocalRandom.current().nextLong();

  private long balance;
  private long windowNanos;
  private Period present = new Period();
  private Period previous = new Period();

  /** How some permits were paid for. */
  record Split(long quota, long credits, long overage) {
    long total() {
      return quota + credits + overage;
    }

    /** The last so many of these permits, as a negative amount. */
    Split takenBack(long permits) {
      long fromOverage = Math.min(permits, overage);
      long fromCredits = Math.min(permits - fromOverage, credits);
      return new Split(
          -Math.min(permits - fromOverage - fromCredits, quota), -fromCredits, -fromOverage);
    }
  }

  /** Where a call's permits were booked. */
  record Booking(long account, long period, String key, LocalDate day, Split split) {}

  private static final class Period {
    long id = ThreadLocalRandom.current().nextLong();
    long firstNanos = Long.MAX_VALUE;
    long latestNanos = Long.MIN_VALUE;
    long used;
    long credits;
    long overage;

    Split split() {
      return new Split(Math.max(0, used - credits - overage), credits, overage);
    }

    long quotaLeft(Rate quota) {
      return Math.max(0, quota.count() - split().quota);
    }

    long overageLeft(Rate quota) {
      return Math.max(0, quota.overage() - overage);
    }
  }

  long balance() {
    return balance;
  }

  /** A negative amount takes credits back, down to 0. */
  void topUp(long amount) {
    balance = Math.max(0, Math.min(Rate.ENDLESS, balance + amount));
  }

  /** Takes what the quota's window counts now. */
  void follow(Rate quota, long used) {
    if (quota.windowNanos() != windowNanos) {
      windowNanos = quota.windowNanos();
      present = new Period();
      previous = new Period();
    } else if (used == 0 && present.used > 0) {
      previous = present;
      present = new Period();
    }
    present.used = used;
  }

  /** After a reset. */
  void startAfresh() {
    present = new Period();
  }

  /**
   * What may pass without credits. While some of the quota is left, the whole overage is counted
   * in.
   */
  long room(Rate quota) {
    return present.quotaLeft(quota) > 0
        ? present.quotaLeft(quota) + quota.overage()
        : present.overageLeft(quota);
  }

  boolean fits(Rate quota, Billing billing, long permits) {
    return permits
        <= present.quotaLeft(quota) + billing.spendable(balance) + present.overageLeft(quota);
  }

  boolean fitsAfterTurn(Rate quota, Billing billing, long permits) {
    return permits <= quota.capacity() + billing.spendable(balance);
  }

  KeyUsage.Balance reading(Billing billing) {
    return new KeyUsage.Balance(billing.credits() ? balance : 0, present.overage);
  }

  /**
   * Whether a time lies in the present period, which after a change of calendar may have begun
   * early.
   */
  boolean isPresent(@Nullable Rate quota, long nanos, long nowNanos) {
    return quota == null
        || nanos
            >= Math.min(present.firstNanos, quota.calendar().periodStart(quota.kind(), nowNanos));
  }

  /**
   * Books permits that were admitted at some time, whether or not there was room. Below zero, it
   * takes them back.
   */
  Booking book(String key, Limit limit, Billing billing, long permits, long nanos, long nowNanos) {
    Rate quota = limit.quota();
    if (quota == null) {
      return new Booking(id, 0, key, billing.day(nanos), new Split(permits, 0, 0));
    }
    Period period = present;
    if (!isPresent(quota, nanos, nowNanos)) {
      long startNanos = quota.calendar().periodStart(quota.kind(), nanos);
      previous = previous.latestNanos < startNanos ? new Period() : previous;
      period = previous;
    }
    long fromQuota = billing.guessed() ? permits : Math.min(permits, period.quotaLeft(quota));
    long fromCredits = Math.min(permits - fromQuota, billing.spendable(balance));
    Split split =
        permits < 0
            ? period.split().takenBack(-permits)
            : new Split(fromQuota, fromCredits, permits - fromQuota - fromCredits);
    period.firstNanos = Math.min(period.firstNanos, nanos);
    period.latestNanos = Math.max(period.latestNanos, nanos);
    add(period, split);
    return new Booking(id, period.id, key, billing.day(nanos), split);
  }

  /**
   * Returns what was taken back, or null if the account has been cleared since. Credits return
   * whatever became of the period.
   */
  @Nullable Booking refund(Booking booking, long permits) {
    if (booking.account != id) {
      return null;
    }
    Split back = booking.split.takenBack(permits);
    add(
        booking.period == present.id
            ? present
            : booking.period == previous.id ? previous : new Period(),
        back);
    return new Booking(id, booking.period, booking.key, booking.day, back);
  }

  private void add(Period period, Split split) {
    balance -= split.credits;
    period.used = Math.max(0, period.used + split.total());
    period.credits = Math.max(0, period.credits + split.credits);
    period.overage = Math.max(0, period.overage + split.overage);
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(id);
    out.writeLong(balance);
    out.writeLong(windowNanos);
    for (Period period : List.of(present, previous)) {
      for (long field :
          new long[] {
            period.id,
            period.firstNanos,
            period.latestNanos,
            period.used,
            period.credits,
            period.overage
          }) {
        out.writeLong(field);
      }
    }
  }

  static Account read(DataInput in) throws IOException {
    Account account = new Account();
    account.id = in.readLong();
    account.balance = in.readLong();
    account.windowNanos = in.readLong();
    for (Period period : List.of(account.present, account.previous)) {
      period.id = in.readLong();
      period.firstNanos = in.readLong();
      period.latestNanos = in.readLong();
      period.used = in.readLong();
      period.credits = in.readLong();
      period.overage = in.readLong();
    }
    return account;
  }
}
