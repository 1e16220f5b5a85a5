package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.ShutdownException;
import dev.slidegate.internal.call.Delivery;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.waiting.Caller;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Limits a listener or an {@code @Async} method without a result. Nobody is there to be refused, so
 * its thread waits however long, whatever the method returns. That keeps a backlog in the broker,
 * and messages in their order.
 */
final class UnattendedCall {
  private static final long TICK_MILLIS = 100;

  /**
   * Nothing announces a raise through {@code tier} or {@code limit-from}, so they are asked again.
   */
  private static final int TICKS_PER_LOOK_UP = 5;

  private final LimitedMethod method;
  private final ProxyMethodInvocation invocation;
  private final @Nullable Exchange exchange;
  private LimitedCall call;

  UnattendedCall(
      LimitedMethod method, ProxyMethodInvocation invocation, @Nullable Exchange exchange) {
    this.method = method;
    this.invocation = invocation;
    this.exchange = exchange;
    this.call = method.prepare(invocation, exchange);
  }

  @Nullable Object invoke(Calls calls, @Nullable Delivery delivery) throws Throwable {
    boolean mayFallBack = !method.fallbacks().isEmpty();
    Admission admission = await(mayFallBack ? Caller.CODE : Caller.LISTENER, delivery);
    if (mayFallBack && admission != null && hasNoTaker(admission)) {
      admission = await(Caller.LISTENER, delivery);
    }
    if (delivery != null
        && (admission == null || (hasNoTaker(admission) && shrinks(delivery, admission)))) {
      delivery.putBack(this::awaitTurn);
      return skipped();
    }
    return calls.answer(call, Objects.requireNonNull(admission));
  }

  private boolean hasNoTaker(Admission admission) {
    return !admission.allowed() && call.fallbackFor(admission) == null;
  }

  private static boolean shrinks(Delivery delivery, Admission tooCostly) {
    Charge charge = tooCostly.decisiveCharge();
    return delivery.shrinkTo((double) charge.limit().capacity() / charge.cost());
  }

  /** Null if the delivery has to be put back. */
  private @Nullable Admission await(Caller caller, @Nullable Delivery delivery) {
    if (delivery == null) {
      return await(caller, () -> true);
    }
    try {
      return delivery.isPutBack() || delivery.isStopping()
          ? null
          : await(caller, () -> !delivery.isStopping() && delivery.keepAlive());
    } catch (ShutdownException e) {
      // A container that still runs would fetch the message again, and use up its deliveries.
      while (!delivery.isStopping()
          && !Thread.currentThread().isInterrupted()
          && delivery.keepAlive()) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS));
      }
      return null;
    } catch (CancellationException interrupted) {
      return null;
    }
  }

  /** Null as soon as the wait may not go on. */
  private @Nullable Admission await(Caller caller, BooleanSupplier mayGoOn) {
    CompletableFuture<Admission> answer = call.admit(Await.BLOCKING, caller);
    for (int tick = 1; !answer.isDone() && !Thread.currentThread().isInterrupted(); tick++) {
      boolean goesOn = false;
      try {
        goesOn = mayGoOn.getAsBoolean();
      } finally {
        if (!goesOn && !answer.cancel(false)) {
          var unused = answer.thenAccept(Admission::withdraw);
        }
      }
      if (!goesOn) {
        return null;
      }
      rest(answer);
      LimitedCall raised =
          tick % TICKS_PER_LOOK_UP == 0 && caller.isListener() ? withOtherLimits() : null;
      if (raised != null && answer.cancel(false)) {
        call = raised;
        answer = call.admit(Await.BLOCKING, caller);
      }
    }
    return Admitter.join(answer);
  }

  private static void rest(Future<?> answer) {
    try {
      answer.get(TICK_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      // The caller looks at the answer itself.
    }
  }

  /** Null if the look-ups say what they said before, or fail. */
  private @Nullable LimitedCall withOtherLimits() {
    try {
      LimitedCall now = method.prepare(invocation, exchange);
      return choices(now).equals(choices(call)) ? null : now;
    } catch (RuntimeException e) {
      return null;
    }
  }

  private static List<LimitChoice> choices(LimitedCall call) {
    return call.charges().list().stream().map(Charge::choice).toList();
  }

  private boolean awaitTurn() {
    try {
      Objects.requireNonNull(await(Caller.LISTENER, () -> true)).withdraw();
      return true;
    } catch (ShutdownException | CancellationException e) {
      return false;
    }
  }

  /** What no container takes for a finished result. */
  private @Nullable Object skipped() {
    if (KotlinFunctions.isSuspending(invocation.getMethod())) {
      return ReactiveCalls.never();
    }
    Class<?> type = invocation.getMethod().getReturnType();
    return type.isPrimitive() && type != void.class
        ? Array.get(Array.newInstance(type, 1), 0)
        : null;
  }
}
