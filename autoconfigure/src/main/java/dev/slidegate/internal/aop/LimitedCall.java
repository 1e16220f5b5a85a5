package dev.slidegate.internal.aop;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.call.Bill;
import dev.slidegate.internal.call.Ending;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.call.Rule;
import dev.slidegate.internal.registry.Outcome;
import dev.slidegate.internal.registry.Usher;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** One call of an annotated method, with its charges worked out. */
final class LimitedCall {
  private final ProxyMethodInvocation invocation;
  private final Bill bill;

  /** The request, if this method is its handler. */
  private final @Nullable Exchange handled;

  private final Map<Rule, Fallback> fallbacks;
  private final Usher usher;

  LimitedCall(
      ProxyMethodInvocation invocation,
      Bill bill,
      @Nullable Exchange handled,
      Map<Rule, Fallback> fallbacks,
      Usher usher) {
    this.invocation = invocation;
    this.bill = bill;
    this.handled = handled;
    this.fallbacks = fallbacks;
    this.usher = usher;
  }

  /** Returns an admission or a refusal. */
  Outcome acquire() {
    return reported(usher.acquire(bill.charges()));
  }

  /** Cancelling the result withdraws the call. Pass what it yields to {@link #outcomeOf}. */
  CompletableFuture<Outcome> acquireAsync() {
    CompletableFuture<Outcome> admission = new CompletableFuture<>();
    usher.acquireAsync(bill.charges(), admission);
    return admission;
  }

  /** An admission or a refusal. Any other failure of {@link #acquireAsync} is thrown. */
  Outcome outcomeOf(@Nullable Outcome admission, @Nullable Throwable failure) throws Throwable {
    if (admission != null) {
      return reported(admission);
    }
    if (failure instanceof RateLimitExceededException refusal
        && refusal.decision() instanceof Outcome outcome) {
      return reported(outcome);
    }
    throw Objects.requireNonNull(failure);
  }

  private Outcome reported(Outcome outcome) {
    if (handled != null) {
      handled.report(outcome);
    }
    return outcome;
  }

  /** Calls the first fallback among the annotations that refused, or throws the refusal. */
  @Nullable Object answerRefusal(Outcome refusal) throws Throwable {
    for (Rule rule : bill.refusing(refusal)) {
      Fallback fallback = fallbacks.get(rule);
      if (fallback != null) {
        return fallback.invoke(invocation, refusal.toException());
      }
    }
    throw refusal.toException();
  }

  /** The method's own result if admitted, from any thread and as often as it is subscribed to. */
  @Nullable Object answerLater(Outcome outcome) throws Throwable {
    if (!outcome.allowed()) {
      return answerRefusal(outcome);
    }
    try {
      // AspectJ advice further in looks for the invocation on its own thread.
      return ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone());
    } catch (Throwable thrown) {
      end(outcome, null, thrown);
      throw thrown;
    }
  }

  /** Settles policies that count only some endings: a handler's once its status is known. */
  void end(Outcome outcome, @Nullable Object result, @Nullable Throwable thrown) {
    if (bill.awaitsEnding() && outcome.allowed()) {
      Ending own = Ending.of(result, thrown);
      if (handled == null || !handled.onEnd(request -> bill.settle(outcome, own.within(request)))) {
        bill.settle(outcome, own);
      }
    }
  }
}
