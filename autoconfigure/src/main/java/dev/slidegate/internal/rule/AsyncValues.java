package dev.slidegate.internal.rule;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import reactor.core.publisher.Mono;

/** Values of expressions that are not there yet: a {@link CompletionStage}, or a {@code Mono}. */
public final class AsyncValues {
  /** Subscribes to a reactive value, in the caller's context if there is one. */
  @FunctionalInterface
  public interface Subscriber {
    /** Completes with the publisher's first element, or with null. */
    CompletableFuture<?> first(Object publisher);
  }

  /** For callers that have no Reactor context. */
  public static final Subscriber PLAIN = publisher -> Reactive.first(publisher);

  private AsyncValues() {}

  static boolean isLater(@Nullable Object value) {
    if (value == null
        || value instanceof String
        || value instanceof Number
        || value instanceof Enum) {
      return false;
    }
    return value instanceof CompletionStage || adapter(value) != null;
  }

  static CompletableFuture<?> resolve(@Nullable Object value, Subscriber subscriber) {
    if (value instanceof CompletionStage<?> stage) {
      return stage.toCompletableFuture();
    }
    ReactiveAdapter adapter = value == null ? null : adapter(value);
    return adapter == null
        ? CompletableFuture.completedFuture(value)
        : subscriber.first(adapter.toPublisher(value));
  }

  /** Blocks for a result, and throws what it failed with. */
  public static <T extends @Nullable Object> T await(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static @Nullable ReactiveAdapter adapter(Object value) {
    return ReactiveAdapterRegistry.getSharedInstance().getAdapter(null, value);
  }

  /** Loaded only if Reactor is there. */
  public static final class Reactive {
    private Reactive() {}

    /** The charges with every limit looked up, in the subscriber's context. */
    public static Mono<Charges> complete(Charges charges) {
      return charges.isComplete()
          ? Mono.just(charges)
          : Mono.deferContextual(
              context ->
                  Mono.fromFuture(
                      charges.completed(
                          value ->
                              Mono.from((Publisher<?>) value).contextWrite(context).toFuture())));
    }

    static CompletableFuture<?> first(Object publisher) {
      return Mono.from((Publisher<?>) publisher).toFuture();
    }
  }
}
