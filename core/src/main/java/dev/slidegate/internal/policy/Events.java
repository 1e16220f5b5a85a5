package dev.slidegate.internal.policy;

import dev.slidegate.internal.time.Daemons;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Publishes events on one thread of its own, so that no listener ever touches a call. */
public final class Events implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Events.class.getName());
  private static final int MAX_QUEUED = 1000;

  private final Consumer<Object> publisher;
  private final ThreadPoolExecutor thread =
      new ThreadPoolExecutor(
          0,
          1,
          5,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_QUEUED),
          Daemons.named("events"));

  public Events(Consumer<Object> publisher) {
    this.publisher = publisher;
  }

  /** Makes an event on that thread and publishes it. Says false if too many are queued. */
  public boolean offer(String policy, Supplier<Object> event) {
    try {
      thread.execute(() -> publish(policy, event));
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  private void publish(String policy, Supplier<Object> event) {
    try {
      publisher.accept(event.get());
    } catch (RuntimeException | Error e) {
      LOG.log(System.Logger.Level.WARNING, "A listener failed on an event of policy " + policy, e);
    }
  }

  @Override
  public void close() {
    thread.shutdown();
  }
}
