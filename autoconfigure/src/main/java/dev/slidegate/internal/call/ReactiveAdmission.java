package dev.slidegate.internal.call;

import dev.slidegate.internal.admission.Admission;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Lets a subscriber wait for an admission, and withdraws the call if it leaves before it ran. */
public final class ReactiveAdmission {
  private ReactiveAdmission() {}

  /** Takes one subscription. Once the function has been given the admission, it must end it. */
  public static <T> Flux<T> when(
      CompletableFuture<Admission> answer, Function<Admission, Publisher<T>> then) {
    AtomicBoolean claimed = new AtomicBoolean();
    return Mono.fromFuture(answer, true)
        .flatMapMany(
            admission ->
                claimed.compareAndSet(false, true) ? then.apply(admission) : Flux.<T>empty())
        .doOnCancel(
            () -> {
              if (claimed.compareAndSet(false, true) && !answer.cancel(false)) {
                var unused = answer.thenAccept(Admission::withdraw);
              }
            });
  }
}
