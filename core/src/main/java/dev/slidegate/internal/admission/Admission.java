package dev.slidegate.internal.admission;

import dev.slidegate.Decision;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Places;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.StoreDecision;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a call, and the handle by which an admitted call ends. The filter, the aspect and
 * the Java API all hold one. Only the first of {@link #end} and {@link #withdraw} has an effect;
 * neither blocks or throws, and on a refusal they do nothing.
 *
 * <p>As a {@link Decision} it speaks for the refusal that holds the caller back longest or, if
 * there is none, for the first charge.
 */
public final class Admission implements Decision {
  private static final AtomicIntegerFieldUpdater<Admission> ENDED =
      AtomicIntegerFieldUpdater.newUpdater(Admission.class, "ended");

  private final Attempt attempt;
  private final long waitedNanos;
  private final boolean open;

  /** When the call began, if a limit learns from that. */
  private final long startNanos;

  @SuppressWarnings("unused") // Set through ENDED.
  private volatile int ended;

  /** Makes an attempt the call's final answer, and counts it. */
  Admission(Attempt attempt, long waitedNanos) {
    this.attempt = attempt;
    this.waitedNanos = waitedNanos;
    if (!attempt.allowed()) {
      WaitRules.giveUp(attempt);
      attempt.withoutBlame();
    }
    boolean endsLater = false;
    long nowNanos = 0;
    for (int i = 0; i < attempt.charges.size(); i++) {
      StoreDecision decision = attempt.decision(i);
      if (decision != null) {
        Charge charge = attempt.charges.get(i);
        charge.conclude(decision);
        endsLater |= charge.kind() != CallKind.INSTANT;
        nowNanos = charge.limit().isAdaptive() ? charge.policy().nowNanos() : nowNanos;
      }
    }
    this.startNanos = nowNanos;
    this.open = endsLater && attempt.allowed();
  }

  /** Whether ending the call does anything. If not, an adapter need not watch for its end. */
  public boolean isOpen() {
    return open;
  }

  /** Ends the call, and brings each charge to its final cost. */
  public void end(Ending ending) {
    if (open && ENDED.compareAndSet(this, 0, 1)) {
      for (int i = 0; i < attempt.charges.size(); i++) {
        sample(i, ending);
        attempt.settle(i, attempt.charges.get(i).finalCost(ending));
      }
    }
  }

  /** A call that was refused further on says nothing about the work behind an adaptive limit. */
  private void sample(int index, Ending ending) {
    Charge charge = attempt.charges.get(index);
    StoreDecision decision = attempt.decision(index);
    Places places = charge.limit().concurrent();
    if (places != null
        && places.isAdaptive()
        && decision != null
        && decision.openCall() != null
        && ending.outcome() != Ending.Outcome.REFUSED) {
      charge
          .policy()
          .adaptive()
          .ended(charge.key(), places, startNanos, ending.outcome() == Ending.Outcome.SUCCESS);
    }
  }

  /** Ends a call that never ran, because its caller had left. It costs nothing. */
  public void withdraw() {
    if (allowed() && ENDED.compareAndSet(this, 0, 1)) {
      for (int i = 0; i < attempt.charges.size(); i++) {
        attempt.settle(i, 0);
      }
    }
  }

  public List<Charge> charges() {
    return attempt.charges;
  }

  /** A charge's decision, or null if another charge's refusal made it moot. */
  public @Nullable StoreDecision decision(int index) {
    return attempt.decision(index);
  }

  public boolean refuses(int index) {
    return attempt.refuses(index);
  }

  public RateLimitExceededException toException() {
    List<String> policies = new ArrayList<>(1);
    for (int i = 0; i < attempt.charges.size(); i++) {
      String name = attempt.charges.get(i).policy().name();
      if (refuses(i) && !policies.contains(name)) {
        policies.add(name);
      }
    }
    return new RateLimitExceededException(this, policies);
  }

  /** The charge that this speaks for. */
  public Charge decisiveCharge() {
    return attempt.charges.get(attempt.decisiveIndex());
  }

  /** That charge's decision. */
  public StoreDecision decisive() {
    return decisiveCharge().asSeen(attempt.decisive());
  }

  @Override
  public boolean allowed() {
    return attempt.allowed();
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
    return attempt.charges.isEmpty() ? "allowed" : decisive().toString();
  }
}
