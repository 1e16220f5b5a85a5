package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Limits a method that returns a {@link Mono} or a {@link Flux}. The charges are worked out when
 * the method is called; each subscription pays them, and only then does the method's body run. Only
 * this class needs Reactor.
 */
final class ReactiveCalls {
  private ReactiveCalls() {}

  static Object mono(Supplier<LimitedCall> preparation) {
    return limited(preparation).singleOrEmpty();
  }

  static Object flux(Supplier<LimitedCall> preparation) {
    return limited(preparation);
  }

  private static Flux<Object> limited(Supplier<LimitedCall> preparation) {
    try {
      LimitedCall call = preparation.get();
      return Mono.fromFuture(call::acquireAsync)
          .doOnDiscard(Admission.class, Admission::withdraw)
          .flatMapMany(admission -> answer(call, call.reported(admission)));
    } catch (RuntimeException e) {
      return Flux.error(e);
    }
  }

  private static Flux<Object> answer(LimitedCall call, Admission admission) {
    try {

      Publisher<?> answer =
          (Publisher<?>)
              Objects.requireNonNull(call.answerLater(admission), "The method returned null");
      AtomicReference<@Nullable Object> last = new AtomicReference<>();
      return Flux.<Object>from(answer)
          .doOnNext(last::set)
          .doOnComplete(() -> call.end(admission, last.get(), null))
          .doOnError(thrown -> call.end(admission, null, thrown))
          .doOnCancel(() -> call.end(admission, null, new CancellationException()));
    } catch (Throwable thrown) {
      return Flux.error(thrown);
    }
  }
}
