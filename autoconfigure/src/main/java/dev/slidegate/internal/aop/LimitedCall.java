package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.Rule;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** One call of an annotated method, with its charges worked out. */
final class LimitedCall {
  private final ProxyMethodInvocation invocation;
  private final Charges charges;

  /** The request, if this method is its handler. */
  private final @Nullable Exchange handled;

  private final Map<Rule, Fallback> fallbacks;
  private final Admitter admitter;

  LimitedCall(
      ProxyMethodInvocation invocation,
      Charges charges,
      @Nullable Exchange handled,
      Map<Rule, Fallback> fallbacks,
      Admitter admitter) {
    this.invocation = invocation;
    this.charges = charges;
    this.handled = handled;
    this.fallbacks = fallbacks;
    this.admitter = admitter;
  }

  /** Returns an admission or a refusal. */
  Admission acquire() {
    return reported(admitter.admit(charges.list()));
  }

  /** Cancelling the result withdraws the call. Pass what it yields to {@link #reported}. */
  CompletableFuture<Admission> acquireAsync() {
    return admitter.admitAsync(charges.list());
  }

  Admission reported(Admission admission) {
    if (handled != null) {
      handled.report(admission);
    }
    return admission;
  }

  /** Calls the first fallback among the annotations that refused, or throws the refusal. */
  @Nullable Object answerRefusal(Admission refusal) throws Throwable {
    for (Rule rule : charges.refusing(refusal)) {
      Fallback fallback = fallbacks.get(rule);
      if (fallback != null) {
        return fallback.invoke(invocation, refusal.toException());
      }
    }
    throw refusal.toException();
  }

  /** The method's own result if admitted, from any thread and as often as it is subscribed to. */
  @Nullable Object answerLater(Admission admission) throws Throwable {
    if (!admission.allowed()) {
      return answerRefusal(admission);
    }
    try {
      // AspectJ advice further in looks for the invocation on its own thread.
      return ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone());
    } catch (Throwable thrown) {
      end(admission, null, thrown);
      throw thrown;
    }
  }

  /** Ends the call: a handler's once its status is known. */
  void end(Admission admission, @Nullable Object result, @Nullable Throwable thrown) {
    if (admission.isOpen()) {
      Ending own = Ending.of(result, thrown);
      if (handled == null || !handled.onEnd(request -> admission.end(own.within(request)))) {
        admission.end(own);
      }
    }
  }
}
