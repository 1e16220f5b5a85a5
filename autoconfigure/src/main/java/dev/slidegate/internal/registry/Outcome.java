package dev.slidegate.internal.registry;

import dev.slidegate.Decision;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.Reason;
import dev.slidegate.internal.window.Limit;
import dev.slidegate.internal.window.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The all-or-nothing decision on a call's charges. As a {@link Decision} it speaks for the refusal
 * that holds the caller back longest or, if there is none, for the first charge.
 */
public final class Outcome implements Decision {
  private final List<Charge> charges;
  private final Mode[] modes;
  private final @Nullable Verdict[] verdicts;
  private int decisive = -1;
  private long waitedNanos;

  private Outcome(List<Charge> charges) {
    this.charges = charges;
    this.modes = new Mode[charges.size()];
    this.verdicts = new Verdict[charges.size()];
    for (int i = 0; i < modes.length; i++) {
      modes[i] = charges.get(i).policy().mode();
    }
  }

  /**
   * Takes every charge or none; no two are for one policy and key. Refusals that are known
   * beforehand are looked for first, so only a race or a remote store makes one policy hold a
   * permit that another then refuses.
   *
   * @param paced the charge whose queue the caller is at the head of, if any
   * @param lateNanos how long ago that caller's turn came
   */
  static Outcome attempt(
      List<Charge> charges, long ticket, @Nullable Charge paced, long lateNanos) {
    Outcome outcome = new Outcome(charges);
    if (charges.size() > 1) {
      outcome.findKnownRefusals(ticket);
    }
    if (outcome.allowed()) {
      outcome.takeAll(Mode.ENFORCE, ticket, paced, lateNanos);
    }
    if (outcome.allowed()) {
      outcome.takeAll(Mode.SHADOW, ticket, null, 0);
    } else {
      outcome.giveBackAll();
    }
    return outcome;
  }

  /** What one charge alone would meet. Nothing is taken. */
  static Outcome probe(Charge charge, long ticket) {
    Outcome outcome = new Outcome(List.of(charge));
    if (outcome.isEnforced(0)) {
      outcome.note(0, charge.policy().probe(charge.key(), charge.limit(), charge.cost(), ticket));
    }
    return outcome;
  }

  private void findKnownRefusals(long ticket) {
    for (int i = 0; i < modes.length; i++) {
      if (modes[i] == Mode.ENFORCE) {
        Charge charge = charges.get(i);
        note(i, charge.policy().knownRefusal(charge.key(), charge.limit(), charge.cost(), ticket));
      }
    }
  }

  private void takeAll(Mode mode, long ticket, @Nullable Charge paced, long lateNanos) {
    for (int i = 0; i < modes.length; i++) {
      if (modes[i] == mode) {
        Charge charge = charges.get(i);
        Policy policy = charge.policy();
        Limit limit = charge.limit();
        long catchUpNanos = charge.equals(paced) && limit.algorithm().isBucket() ? lateNanos : 0;
        note(
            i,
            allowed()
                ? policy.take(charge.key(), limit, charge.cost(), ticket, catchUpNanos)
                : policy.probe(charge.key(), limit, charge.cost(), ticket));
      }
    }
  }

  private void note(int index, @Nullable Verdict verdict) {
    verdicts[index] = verdict;
    if (verdict != null
        && refuses(index)
        && (allowed() || holdNanos(verdict) > holdNanos(decisive()))) {
      decisive = index;
    }
  }

  private static long holdNanos(Verdict refusal) {
    return refusal.reason() == Reason.COST ? Long.MAX_VALUE : refusal.retryAfterNanos();
  }

  /** Returns a charge's permits, if it still holds any. Not for two threads at once. */
  public void giveBack(int index) {
    Verdict verdict = verdicts[index];
    if (verdict != null && verdict.allowed()) {
      verdicts[index] = verdict.waved();
      Charge charge = charges.get(index);
      if (verdict.giveBack(charge.cost())) {
        charge.policy().lines().wake(charge.key());
      }
    }
  }

  void giveBackAll() {
    for (int i = 0; i < modes.length; i++) {
      Verdict verdict = verdicts[i];
      if (verdict != null && verdict.allowed()) {
        giveBack(i);
        verdicts[i] = null;
      }
    }
  }

  /** Whether the call is refused, but by limits that all let it wait as long as it takes. */
  boolean isWorthWaitingFor(long waitedSoFarNanos) {
    for (int i = 0; i < modes.length; i++) {
      Verdict verdict = verdicts[i];
      if (verdict != null && refuses(i)) {
        long patienceNanos = charges.get(i).policy().spec().patience().maxWaitNanos();
        boolean passes = verdict.reason() == Reason.LIMIT || verdict.reason() == Reason.QUEUE;
        if (!passes || verdict.retryAfterNanos() > patienceNanos - waitedSoFarNanos) {
          return false;
        }
      }
    }
    return !allowed();
  }

  void refuseForFullQueue() {
    verdicts[decisive] = decisive().refusedFor(Reason.QUEUE, decisive().retryAfterNanos());
  }

  /** Makes this the call's final answer, and counts it. */
  Outcome settle(long afterNanos) {
    waitedNanos = afterNanos;
    for (int i = 0; i < modes.length; i++) {
      Verdict verdict = verdicts[i];
      if (verdict != null) {
        Charge charge = charges.get(i);
        charge.policy().count(verdict, modes[i] == Mode.SHADOW, charge.key(), charge.secretKey());
      }
    }
    return this;
  }

  public List<Charge> charges() {
    return charges;
  }

  public boolean isEnforced(int index) {
    return modes[index] == Mode.ENFORCE;
  }

  /** A charge's verdict, or null if another charge's refusal made it moot. */
  public @Nullable Verdict verdict(int index) {
    return verdicts[index];
  }

  public boolean refuses(int index) {
    Verdict verdict = verdicts[index];
    return isEnforced(index) && verdict != null && !verdict.allowed();
  }

  public RateLimitExceededException toException() {
    List<String> policies = new ArrayList<>(1);
    for (int i = 0; i < modes.length; i++) {
      String name = charges.get(i).policy().name();
      if (refuses(i) && !policies.contains(name)) {
        policies.add(name);
      }
    }
    return new RateLimitExceededException(this, policies);
  }

  Charge decisiveCharge() {
    return charges.get(Math.max(0, decisive));
  }

  Verdict decisive() {
    Verdict verdict = verdicts[Math.max(0, decisive)];
    return verdict != null ? verdict : Verdict.unused(decisiveCharge().limit());
  }

  @Override
  public boolean allowed() {
    return decisive < 0;
  }

  @Override
  public String policy() {
    return decisive().policy();
  }

  @Override
  public long limit() {
    return decisive().limit();
  }

  @Override
  public long remaining() {
    return decisive().remaining();
  }

  @Override
  public Duration retryAfter() {
    return allowed() ? Duration.ZERO : decisive().retryAfter();
  }

  @Override
  public Duration waited() {
    return Duration.ofNanos(waitedNanos);
  }

  @Override
  public @Nullable Reason reason() {
    return allowed() ? null : decisive().reason();
  }

  @Override
  public String toString() {
    return (allowed() ? decisive().waved() : decisive()).toString();
  }
}
