package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.call.ReactiveAdmission;
import dev.slidegate.internal.rule.AsyncValues;
import dev.slidegate.internal.waiting.Caller;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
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

  @Override
  public Object invoke(LimitedMethod method, ProxyMethodInvocation invocation) {
    Flux<Object> results = limited(method, invocation);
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
                                  .orElse(Caller.CODE))));
    }
    try {
      LimitedCall call = method.prepare(invocation, current);
      return Flux.defer(() -> admit(call, null));
    } catch (RuntimeException e) {
      return Flux.error(e);
    }
  }

  private Flux<Object> admit(LimitedCall call, @Nullable Caller caller) {
    return AsyncValues.Reactive.complete(call.charges())
        .map(call::with)
        .flatMapMany(
            complete ->
                ReactiveAdmission.when(
                    complete.admit(Await.EVENT_LOOP, caller),
                    admission -> answer(complete, admission)));
  }

  private Publisher<Object> answer(LimitedCall call, Admission admission) {
    Consumer<Ending> end = call.begin(admission);
    Flux<Object> results = results(call, admission);
    if (!admission.isOpen()) {
      return results;
    }
    AtomicReference<@Nullable Object> last = new AtomicReference<>();
    return results
        .doOnNext(last::set)
        .doOnComplete(() -> end.accept(Ending.of(last.get(), null)))
        .doOnError(thrown -> end.accept(Ending.of(null, thrown)))
        .doOnCancel(() -> end.accept(Ending.cancelled()));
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
