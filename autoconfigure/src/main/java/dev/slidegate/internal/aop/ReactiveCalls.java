package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.call.ReactiveAdmission;
import dev.slidegate.internal.rule.AsyncValues;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.waiting.Caller;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Limits a method that returns a reactive type, or a Kotlin {@code suspend} function, which Spring
 * shows to advice as a {@link Mono} or a {@link Flux}. Each subscription pays the charges, and only
 * then does the method's body run.
 */
final class ReactiveCalls implements Calls {
  private final ReactiveAdapter adapter;

  private ReactiveCalls(ReactiveAdapter adapter) {
    this.adapter = adapter;
  }

  /** Null if the method's result is nothing that can be subscribed to. */
  static @Nullable Calls of(Method method) {
    Class<?> type = method.getReturnType();
    if (KotlinFunctions.isSuspending(method)) {
      type =
          new MethodParameter(method, -1).getParameterType().getName().equals(KotlinFunctions.FLOW)
              ? Flux.class
              : Mono.class;
    }
    ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
    // An adapter cannot make a subtype of its own type, and a running task cannot be run again.
    return adapter != null
            && adapter.getReactiveType() == type
            && adapter.getDescriptor().isDeferred()
        ? new ReactiveCalls(adapter)
        : null;
  }

  /** What a {@code suspend} function gives for a call that is neither done nor failed. */
  static Object never() {
    return Mono.never();
  }

  @Override
  public Object invoke(LimitedMethod method, ProxyMethodInvocation invocation) {
    return adapt(limited(method, invocation));
  }

  @Override
  public Object answer(LimitedCall call, Admission admission) {
    return adapt(Flux.defer(() -> run(call, admission)));
  }

  private Object adapt(Flux<Object> results) {
    return adapter.fromPublisher(adapter.isMultiValue() ? results : results.singleOrEmpty());
  }

  private Flux<Object> limited(LimitedMethod method, ProxyMethodInvocation invocation) {
    Exchange current = method.exchanges().current();
    if (current == null && method.exchanges().usesReactorContext()) {
      return Flux.deferContextual(
          context ->
              context
                  .<Mono<Exchange>>getOrEmpty(Exchange.class)
                  .orElse(Mono.empty())
                  .singleOptional()
                  .flatMapMany(
                      exchange ->
                          admit(
                              method.prepare(invocation, exchange.orElse(null)),
                              exchange
                                  .map(Exchange::request)
                                  .map(Caller::reactiveRequest)
                                  .orElse(Caller.CODE),
                              false)));
    }
    try {
      // The keys are read now, since the request is not on the subscriber's thread.
      List<Rule> off = method.rulesThatAreOff();
      LimitedCall call = method.prepare(invocation, current);
      return Flux.defer(
          () ->
              admit(
                  off.isEmpty() || method.rulesThatAreOff().containsAll(off)
                      ? call
                      : method.prepare(invocation, method.exchanges().current()),
                  null,
                  true));
    } catch (RuntimeException e) {
      return Flux.error(e);
    }
  }

  private Flux<Object> admit(LimitedCall call, @Nullable Caller caller, boolean kept) {
    return AsyncValues.Reactive.complete(call.charges())
        .map(call::with)
        .flatMapMany(
            complete ->
                ReactiveAdmission.when(
                    kept
                        ? complete.admitAfresh(Await.EVENT_LOOP, caller)
                        : complete.admit(Await.EVENT_LOOP, caller),
                    admission -> run(complete, admission)));
  }

  private Publisher<Object> run(LimitedCall call, Admission admission) {
    OpenCall open = call.begin(admission);
    Flux<Object> results = results(call, admission);
    if (open == null) {
      return results;
    }
    open.endsWithCaller();
    return adapter.isMultiValue()
        ? Streams.watchMany(results, open)
        : Streams.watchOne(results.singleOrEmpty(), open);
  }

  private Flux<Object> results(LimitedCall call, Admission admission) {
    try {
      return Flux.from(
          adapter.toPublisher(
              Objects.requireNonNull(call.answerLater(admission), "The method returned null")));
    } catch (Throwable thrown) {
      return Flux.error(thrown);
    }
  }
}
