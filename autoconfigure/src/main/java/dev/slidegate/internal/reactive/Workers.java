package dev.slidegate.internal.reactive;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.http.BusyException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/*
 * The threads of handlers that return a plain value. A limit is decided inside the handler's call,
 * so a queue ahead of the threads would hold back refusals too. Each request therefore gets a thread
 * at once, and only one that was admitted waits for its turn to run. The price is a parked thread for
 * each that waits. Admitted requests never hold all threads, so some are always left to decide.
 */
final class Workers implements AutoCloseable {
  private static final Log LOG = LogFactory.getLog(Workers.class);

  /** As many as a servlet container has threads. */
  static final int RUNNING = 200;

  static final int WAITING = 1000;

  /** The usual bounds on waiting for a limit leave half of these free. */
  private static final int DECIDING = 200;

  final ExecutorService threads;

  private final Semaphore running = new Semaphore(RUNNING, true);
  private final Semaphore admitted = new Semaphore(RUNNING + WAITING);
  private final AtomicBoolean warned = new AtomicBoolean();

  Workers() {
    CustomizableThreadFactory factory = new CustomizableThreadFactory("slidegate-handler-");
    factory.setDaemon(true);
    this.threads =
        new ThreadPoolExecutor(
            0,
            RUNNING + WAITING + DECIDING,
            1,
            TimeUnit.MINUTES,
            new SynchronousQueue<>(),
            factory,
            (task, pool) -> {
              throw full();
            });
  }

  /** Waits until the handler may run. A call that never gets to run costs nothing. */
  void enter(Admission admission) {
    if (!admitted.tryAcquire()) {
      admission.withdraw();
      throw full();
    }
    try {
      running.acquire();
    } catch (InterruptedException clientLeft) {
      Thread.currentThread().interrupt();
      admitted.release();
      admission.withdraw();
      throw new BusyException();
    }
  }

  void leave() {
    running.release();
    admitted.release();
  }

  private BusyException full() {
    if (!threads.isShutdown() && !warned.getAndSet(true)) {
      LOG.warn(
          "Annotated handlers that return a plain value have taken all their threads, so further requests get a 503. Return a Mono from the slow ones, or give them a concurrent limit. This is logged once.");
    }
    return new BusyException();
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
