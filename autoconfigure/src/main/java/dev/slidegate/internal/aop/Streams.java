package dev.slidegate.internal.aop;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.http.ResponseEntity;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Ends a call when its publisher does. Loaded only if Reactor is there. */
final class Streams {
  private Streams() {}

  static Flux<Object> watchMany(Flux<Object> elements, OpenCall open) {
    return elements
        .doOnNext(open.beginStream()::next)
        .doOnComplete(open::completed)
        .doOnError(open::failed)
        .doOnCancel(open::cutOff);
  }

  /** Once the value is there, it alone decides when the call ends. */
  static Mono<Object> watchOne(Mono<Object> value, OpenCall open) {
    AtomicBoolean arrived = new AtomicBoolean();
    return value
        .switchIfEmpty(Mono.fromRunnable(open::completed))
        .doOnNext(result -> arrived.set(true))
        .mapNotNull(open::returned)
        .doOnError(open::failed)
        .doOnCancel(
            () -> {
              if (!arrived.get()) {
                open.cutOff();
              }
            });
  }

  /** A copy of a {@link ResponseEntity} whose body is a stream. Null for any other result. */
  static @Nullable Object watchBody(@Nullable Object result, OpenCall open) {
    if (!(result instanceof ResponseEntity<?> entity)
        || entity.getClass() != ResponseEntity.class
        || !(entity.getBody() instanceof Publisher<?> body)) {
      return null;
    }
    Flux<Object> watched = watchMany(Flux.from(body), open);
    return ResponseEntity.status(entity.getStatusCode())
        .headers(entity.getHeaders())
        .body(body instanceof Mono ? watched.singleOrEmpty() : watched);
  }
}
