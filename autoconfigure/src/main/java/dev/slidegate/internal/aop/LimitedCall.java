package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.rule.AsyncValues;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.waiting.Caller;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** One call of an annotated method, with its charges worked out. */
final class LimitedCall {
  private final LimitedMethod method;
  private final ProxyMethodInvocation invocation;
  private final Call call;
  private final Charges charges;

  /** The request, if this method is its handler. */
  private final @Nullable Exchange handled;

  LimitedCall(
      LimitedMethod method,
      ProxyMethodInvocation invocation,
      Call call,
      Charges charges,
      @Nullable Exchange handled) {
    this.method = method;
    this.invocation = invocation;
    this.call = call;
    this.charges = charges;
    this.handled = handled;
  }

  Charges charges() {
    return charges;
  }

  /** This call, with its charges once their limits are looked up. */
  LimitedCall with(Charges complete) {
    return new LimitedCall(method, invocation, call, complete, handled);
  }

  /** Goes on at once or, after the look-up of a limit, with the caller's context. */
  CompletableFuture<LimitedCall> lookedUp() {
    return charges.isComplete()
        ? CompletableFuture.completedFuture(this)
        : charges
            .completed(AsyncValues.PLAIN)
            .thenApplyAsync(this::with, method.admitter().continuation());
  }

  /** As {@link Admitter#admit}. */
  CompletableFuture<Admission> admit(Await await, @Nullable Caller caller) {
    return method.admitter().admit(charges.list(), await, caller);
  }

  /** The same under the present limits and modes, for charges that may have been kept for long. */
  CompletableFuture<Admission> admitAfresh(Await await, @Nullable Caller caller) {
    return method
        .admitter()
        .admit(charges.list().stream().map(LimitedCall::afresh).toList(), await, caller);
  }

  private static Charge afresh(Charge charge) {
    Charge now = charge.refreshed();
    return now.kind() == CallKind.INSTANT && now.limit().hasPlaces()
        ? now.until(CallKind.OPEN, now.settlement())
        : now;
  }

  /** Takes the answer. Null if nothing depends on the call's end. */
  @Nullable OpenCall begin(Admission admission) {
    OpenCall open =
        admission.isOpen() ? new OpenCall(admission, handled, method.rules(), call) : null;
    if (handled != null) {
      handled.report(admission);
    }
    return open;
  }

  /** The first fallback among the annotations that refused. */
  @Nullable Fallback fallbackFor(Admission refusal) {
    return charges.refusing(refusal).stream()
        .map(method.fallbacks()::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Calls the fallback, or throws the refusal. */
  @Nullable Object answerRefusal(Admission refusal) throws Throwable {
    Fallback fallback = method.fallbacks().isEmpty() ? null : fallbackFor(refusal);
    if (fallback == null) {
      throw method.inTermsOfCaller(refusal.toException());
    }
    return fallback.invoke(invocation, refusal.toException());
  }

  @Nullable Object proceed() throws Throwable {
    return invocation.proceed();
  }

  /** The method's own result if admitted, from any thread and as often as it is subscribed to. */
  @Nullable Object answerLater(Admission admission) throws Throwable {
    if (!admission.allowed()) {
      return answerRefusal(admission);
    }
    // AspectJ advice further in looks for the invocation on its own thread.
    return ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone());
  }
}
