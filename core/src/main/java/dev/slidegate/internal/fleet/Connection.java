package dev.slidegate.internal.fleet;

import dev.slidegate.internal.store.StoreWriteException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** An application's way to a shared store, through whichever link works at the moment. */
public final class Connection implements AutoCloseable {
  private static final int BULK = 512;

  /** Where each key takes one of the application's connections. */
  private static final int POOLED_BULK = 8;

  private final Backend backend;
  private final Duration timeout;
  private final Breaker breaker;

  /**
   * Connects, or finds that it cannot yet and goes on trying in the background.
   *
   * @throws SettingException if the store rejects Slidegate for good
   */
  public Connection(Backend backend, Duration timeout) {
    this.backend = backend;
    this.timeout = timeout;
    this.breaker = new Breaker(backend, timeout.toNanos());
    breaker.start();
  }

  public Backend backend() {
    return backend;
  }

  Duration timeout() {
    return timeout;
  }

  public boolean isAvailable() {
    return breaker.batcher() != null;
  }

  /** Whether one group may name any keys. */
  public boolean isOneServer() {
    Batcher batcher = breaker.batcher();
    return batcher != null && batcher.link().isOneServer();
  }

  /** How much background work may be submitted at once without holding decisions up. */
  int bulk() {
    Batcher batcher = breaker.batcher();
    return batcher != null && (batcher.link().pipelines() || batcher.link().isOneServer())
        ? BULK
        : POOLED_BULK;
  }

  /** Never blocks. The group's replies come or fail within the timeout. */
  void submit(List<Request> group) {
    Batcher batcher = breaker.batcher();
    if (batcher == null) {
      group.forEach(request -> request.fail(new NotAppliedException(null)));
      return;
    }
    Request first = group.get(0);
    var unused =
        first.replies.whenComplete(
            (replies, failure) -> {
              if (failure == null) {
                breaker.succeeded();
              } else {
                breaker.failed(batcher, first, failure);
              }
            });
    batcher.submit(group);
  }

  /**
   * Runs other work than decisions, and never blocks. It fails at once while the store is lost, and
   * otherwise after two seconds or the timeout, whichever is longer. A failure does not count
   * against decisions.
   */
  public <T> CompletableFuture<T> run(Function<Link, CompletableFuture<T>> work) {
    Batcher batcher = breaker.batcher();
    return batcher == null
        ? CompletableFuture.failedFuture(new NotAppliedException(null))
        : batcher
            .run(work)
            .whenComplete(
                (value, failure) -> {
                  if (failure != null
                      && NotAppliedException.root(failure) instanceof TimeoutException) {
                    breaker.doubt();
                  }
                });
  }

  /** For work that blocks. It throws a {@link NotAppliedException} while the store is lost. */
  public Link link() {
    Batcher batcher = breaker.batcher();
    if (batcher == null) {
      throw new NotAppliedException(null);
    }
    return batcher.link();
  }

  /** What a write's failure means to whoever asked for it. */
  StoreWriteException unconfirmed(Throwable failure) {
    return new StoreWriteException(
        backend.kind().title(), !NotAppliedException.isCauseOf(failure), failure);
  }

  /** Connects again if the application's client was stopped, and waits for that as at the start. */
  public void resume() {
    breaker.resume();
  }

  @Override
  public void close() {
    breaker.close();
  }
}
