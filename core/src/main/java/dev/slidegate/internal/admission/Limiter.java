package dev.slidegate.internal.admission;

import dev.slidegate.DailyUsage;
import dev.slidegate.Decision;
import dev.slidegate.Permit;
import dev.slidegate.RateLimiter;
import dev.slidegate.Usage;
import dev.slidegate.internal.fleet.Accounts;
import dev.slidegate.internal.fleet.Ledger;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.policy.LabelledKey;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.waiting.Waiter;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A policy as code and operators see it: they supply the key. */
public final class Limiter implements RateLimiter {
  private static final System.Logger LOG = System.getLogger(Limiter.class.getName());

  private static final long BUSY_PERMITS = 10_000;

  private final Policy policy;
  private final SuppliedKeys keys;
  private final boolean secretKeys;
  private final Admitter admitter;

  private final AtomicBoolean warnedOfPlaces;
  private final @Nullable Share share;

  /**
   * What an operator learns of a key. Where the source is unknown, the limit is the policy's. The
   * calendar is null if it could not be looked up.
   */
  public record Inspection(
      StoreDecision next,
      Usage usage,
      LimitChoice.Source source,
      @Nullable BillingCalendar calendar) {}

  Limiter(Policy policy, SuppliedKeys keys, Admitter admitter) {
    this.policy = policy;
    this.keys = keys;
    this.secretKeys = keys.areSecret();
    this.admitter = admitter;
    this.warnedOfPlaces = new AtomicBoolean();
    this.share = keys.hasShares() ? new Share(Policy.NO_KEY, 1, false) : null;
  }

  private Limiter(Limiter whole, Share share) {
    this.policy = whole.policy;
    this.keys = whole.keys;
    this.secretKeys = whole.secretKeys;
    this.admitter = whole.admitter;
    this.warnedOfPlaces = whole.warnedOfPlaces;
    this.share = share;
  }

  @Override
  public RateLimiter share(String name, int weight) {
    return new Limiter(
        this, new Share(isMissing(name) ? Policy.NO_KEY : name, weight, !isMissing(name)));
  }

  public Policy policy() {
    return policy;
  }

  public SuppliedKeys keys() {
    return keys;
  }

  @Override
  public Decision tryAcquire(String key, long cost) {
    Limit limit = policy.onlyLimit();
    if (limit == null || !keys.shareOneLimit() || cost <= 0 || cost > limit.capacity()) {
      return admit(instant(key, cost), Await.NO_TURN);
    }
    String counted = counted(key);
    // A charge would come to these two steps, and making one costs a fifth of the whole call.
    StoreDecision decision =
        share == null
            ? policy.local().takeRates(counted, limit, cost, CallKind.INSTANT, 0)
            : takeShare(counted, share, limit.shared().whole(), cost);
    policy.outcomes().count(decision, false, counted, secretKeys);
    return decision;
  }

  private StoreDecision takeShare(String counted, Share holder, Limit limit, long cost) {
    StoreDecision decision = policy.local().shares().takeRates(counted, holder, limit, cost);
    // Under a busy key, a share that holds enough to be listed is soon among a sample of the calls.
    if (decision.allowed()
        && (limit.capacity() - decision.room(0) < BUSY_PERMITS
            || ThreadLocalRandom.current().nextInt(16) == 0)) {
      policy.shares().note(counted, secretKeys, holder, limit);
    }
    return decision;
  }

  @Override
  public Decision acquire(String key, long cost) {
    return admitted(instant(key, cost));
  }

  @Override
  public CompletableFuture<Decision> acquireAsync(String key, long cost) {
    return whenAdmitted(instant(key, cost), admission -> admission);
  }

  @Override
  public Permit tryReserve(String key, long estimate) {
    return new Reservation(admit(estimated(key, estimate), Await.NO_TURN));
  }

  @Override
  public Permit reserve(String key, long estimate) {
    return new Reservation(admitted(estimated(key, estimate)));
  }

  @Override
  public CompletableFuture<Permit> reserveAsync(String key, long estimate) {
    return whenAdmitted(estimated(key, estimate), Reservation::new);
  }

  private Admission admit(Charge charge, Await await) {
    return Admitter.join(admitter.admit(List.of(charge), await, null));
  }

  private Admission admitted(Charge charge) {
    Admission admission = admit(charge, Await.BLOCKING);
    if (!admission.allowed()) {
      throw admission.toException();
    }
    return admission;
  }

  /** A refusal fails the result, and completing the result from outside withdraws the call. */
  private <T> CompletableFuture<T> whenAdmitted(Charge charge, Function<Admission, T> value) {
    CompletableFuture<Admission> answer = admitter.admit(List.of(charge), Await.ASYNC, null);
    CompletableFuture<T> result = new CompletableFuture<>();
    var unused =
        answer.whenComplete(
            (admission, failure) -> {
              if (failure != null || !admission.allowed()) {
                result.completeExceptionally(failure != null ? failure : admission.toException());
              } else if (!result.complete(value.apply(admission))) {
                admission.withdraw();
              }
            });
    var unusedToo = result.whenComplete((admitted, failure) -> answer.cancel(false));
    return result;
  }

  @Override
  public void charge(String key, long cost) {
    Charge charge = lookUp(key, Reservation.checked(cost), SuppliedKeys.Asker.SPENDER);
    policy.onceFresh(
        () -> {
          Charge now = charge.refreshed();
          if (now.mode() != Mode.OFF && cost > 0) {
            now.overdraw(cost);
            now.overdrawShare(cost);
            now.noteSettled();
          }
        });
  }

  @Override
  public Decision peek(String key) {
    policy.whenFresh().join();
    String counted = counted(key);
    Charge charge =
        Charge.of(
                policy,
                counted,
                secretKeys,
                orNone(keys.choose(counted, SuppliedKeys.Asker.READER)),
                1)
            .by(share);
    return charge.asSeen(probe(charge));
  }

  @Override
  public Usage usage(String key) {
    policy.whenFresh().join();
    return usage(lookUp(key, 0, SuppliedKeys.Asker.READER));
  }

  private Usage usage(Charge charge) {
    KeyUsage usage = policy.usage(charge.key(), charge.limit());
    return charge.choice().guessed() ? usage.asDegraded() : usage;
  }

  /** What an enforced call of cost 1 would meet, and why. The operator's request has no say. */
  public Inspection inspect(String counted) {
    policy.whenFresh().join();
    LimitChoice choice = keys.choose(counted, SuppliedKeys.Asker.OPERATOR);
    Charge charge = Charge.of(policy, counted, secretKeys, orNone(choice), 1).enforced();
    return new Inspection(
        probe(charge),
        usage(charge),
        policy.source(counted, choice),
        choice == null || choice.calendar().guessed() ? null : choice.calendar());
  }

  private static LimitChoice orNone(@Nullable LimitChoice choice) {
    return choice != null ? choice : LimitChoice.NONE;
  }

  private static StoreDecision probe(Charge charge) {
    return Attempt.probe(charge, charge.permitsAhead(Waiter.NEWCOMER))
        .await()
        .withoutBlame()
        .decisive();
  }

  @Override
  public void pause(String key, Duration duration) {
    policy.closed().pause(labelled(key), nanos(duration), AuditNote.NONE);
  }

  @Override
  public void resume(String key) {
    countedAnywhere(key).forEach(policy.closed()::resume);
  }

  @Override
  public void override(String key, String limit, @Nullable Duration duration) {
    policy
        .overrides()
        .put(
            labelled(key), limit, duration == null ? Row.FOREVER : nanos(duration), AuditNote.NONE);
  }

  @Override
  public void clearOverride(String key) {
    policy.overrides().remove(counted(key));
  }

  private static long nanos(Duration duration) {
    if (duration.isNegative() || duration.compareTo(Duration.ofNanos(Rate.MAX_WINDOW_NANOS)) > 0) {
      throw new IllegalArgumentException(
          "A duration must be from zero to 366 days, but is " + duration);
    }
    return duration.toNanos();
  }

  @Override
  public void reset(String key) {
    countedAnywhere(key).forEach(policy::reset);
  }

  /** The text under which a supplied key is counted. */
  public String counted(String key) {
    return isMissing(key) ? Policy.NO_KEY : keys.counted(key);
  }

  /** Every text under which calls with a supplied key may have been counted. */
  public List<String> countedAnywhere(String key) {
    return isMissing(key) ? List.of(Policy.NO_KEY) : keys.countedAnywhere(key);
  }

  /**
   * A supplied key with its label. An annotation's own key can be open where its policy's is
   * secret, or the reverse, so a label that is listed comes before the one that the policy gives.
   */
  public LabelledKey labelled(String key) {
    String counted = counted(key);
    String listed = policy.mostRefused().listedLabel(counted);
    return new LabelledKey(
        counted,
        listed != null ? listed : policy.label(counted, secretKeys || policy.hasSecretKeys()));
  }

  private static boolean isMissing(@Nullable String key) {
    // No white space lies between these two, and asking for it costs more.
    return key == null
        || ((key.isEmpty() || key.charAt(0) <= ' ' || key.charAt(0) > '~') && key.isBlank());
  }

  private Charge instant(String key, long cost) {
    if (cost < 0) {
      throw new IllegalArgumentException(
          "The cost under policy " + policy.name() + " is " + cost + ", but cannot be negative");
    }
    Charge charge = lookUp(key, cost, SuppliedKeys.Asker.SPENDER);
    if (charge.limit().hasPlaces() && !warnedOfPlaces.get() && !warnedOfPlaces.getAndSet(true)) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Policy "
              + policy.name()
              + " has a concurrent limit, and acquire holds no place under it. Use reserve, and close the Permit when the work is done. This is logged once.");
    }
    return charge;
  }

  private Charge estimated(String key, long estimate) {
    return lookUp(key, Reservation.checked(estimate), SuppliedKeys.Asker.SPENDER)
        .until(CallKind.ESTIMATED, Reservation.settlement(estimate));
  }

  private Charge lookUp(String key, long cost, SuppliedKeys.Asker asker) {
    String counted = counted(key);
    LimitChoice choice = keys.choose(counted, asker);
    if (choice == null && policy.settings().mode() != Mode.OFF) {
      throw new IllegalStateException(
          "The limit of policy "
              + policy.name()
              + " needs a request of the key's owner or a method's arguments, and this call has none."
              + " Make its tier and limit-from depend on #key alone.");
    }
    return Charge.of(policy, counted, secretKeys, orNone(choice), cost).by(share);
  }

  @Override
  public long topUp(String key, long amount, String id) {
    if (isMissing(key)) {
      throw new IllegalArgumentException("A top-up needs a key");
    }
    long balance =
        accounts("credits", policy.settings().storage().credits()).topUp(counted(key), amount, id);
    policy.queues().wake(counted(key));
    return balance;
  }

  @Override
  public List<DailyUsage> history(String key, LocalDate from, LocalDate to) {
    return accounts("history", policy.settings().storage().historyDays() > 0)
        .days(counted(key), from, to)
        .<DailyUsage>map(Ledger.Day::usage)
        .toList();
  }

  /** Throws unless the policy has a setting, and a store that keeps it. */
  public Accounts accounts(String setting, boolean isSet) {
    Accounts accounts = policy.accounts();
    if (accounts == null || !isSet) {
      throw new IllegalStateException(
          "Policy "
              + policy.name()
              + (isSet
                  ? " keeps no " + setting + " while it counts in memory"
                  : " has no " + setting + ". Set it, with store: jdbc."));
    }
    policy.whenFresh().join();
    return accounts;
  }
}
