package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.rule.AsyncValues;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.waiting.Caller;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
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

  Charges charges() {
    return charges;
  }

  /** This call, with its charges once their limits are looked up. */
  LimitedCall with(Charges complete) {
    return new LimitedCall(invocation, complete, handled, fallbacks, admitter);
  }

  /** Goes on at once or, after the look-up of a limit, with the caller's context. */
  CompletableFuture<LimitedCall> lookedUp() {
    return charges.isComplete()
        ? CompletableFuture.completedFuture(this)
        : charges.completed(AsyncValues.PLAIN).thenApplyAsync(this::with, admitter.continuation());
  }

  /** As {@link Admitter#admit}. */
  CompletableFuture<Admission> admit(Await await, @Nullable Caller caller) {
    return admitter.admit(charges.list(), await, caller);
  }

  /**
   * Takes the answer, and returns what to tell when the method is done. A handler's call ends with
   * its request instead, which knows the status, and which also ends if the method never does.
   */
  Consumer<Ending> begin(Admission admission) {
    return begin(admission, false);
  }

  /** The same for a method that keeps its thread, and so goes on after its client has left. */
  Consumer<Ending> beginBlocking(Admission admission) {
    return begin(admission, true);
  }

  private Consumer<Ending> begin(Admission admission, boolean outlivesRequest) {
    if (handled == null) {
      return admission::end;
    }
    CompletableFuture<Ending> own = new CompletableFuture<>();
    boolean endsWithRequest =
        admission.isOpen()
            && handled.onEnd(
                request -> {
                  if (!outlivesRequest && !own.isDone()) {
                    own.complete(Ending.cancelled());
                  }
                  var unused = own.thenAccept(ending -> admission.end(ending.within(request)));
                });
    handled.report(admission);
    return endsWithRequest ? own::complete : admission::end;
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
    // AspectJ advice further in looks for the invocation on its own thread.
    return ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone());
  }
}
