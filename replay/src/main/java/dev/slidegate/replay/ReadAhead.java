package dev.slidegate.replay;

import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.springframework.util.ReflectionUtils;

/** Makes the next few batches on a thread of its own, in order, while the caller works on one. */
final class ReadAhead<T> implements AutoCloseable {
  private static final int BATCHES = 4;

  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Queue<Future<T>> batches = new ArrayDeque<>();
  private final Callable<T> source;

  /** The source is also asked a few times after its last batch. */
  ReadAhead(Callable<T> source) {
    this.source = source;
  }

  /** The next batch, or what the source threw in its place. */
  T next() throws InterruptedException {
    while (batches.size() < BATCHES) {
      batches.add(thread.submit(source));
    }
    try {
      return batches.remove().get();
    } catch (ExecutionException e) {
      ReflectionUtils.rethrowRuntimeException(Objects.requireNonNull(e.getCause()));
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
