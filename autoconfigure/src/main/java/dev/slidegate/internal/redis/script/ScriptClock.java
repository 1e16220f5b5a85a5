package dev.slidegate.internal.redis.script;

import dev.slidegate.TimeSource;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The time that the script decides by: the server's, unless a test gives its own. */
public final class ScriptClock {
  /** In place of a time, has the script read the server's clock. */
  static final long SERVER = -1;

  private final @Nullable TimeSource test;
  private final TimeSource local;

  /** How far the server's clock is ahead of {@link System#nanoTime}, give or take a round trip. */
  private final AtomicLong offsetNanos;

  public ScriptClock() {
    this(
        null,
        System::nanoTime,
        new AtomicLong(
            TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime()));
  }

  private ScriptClock(@Nullable TimeSource test, TimeSource local, AtomicLong offsetNanos) {
    this.test = test;
    this.local = local;
    this.offsetNanos = offsetNanos;
  }

  /** For a test, which gives the server's clock and the instance's. */
  public ScriptClock following(TimeSource server, TimeSource own) {
    return new ScriptClock(server, own, offsetNanos);
  }

  /** This instance's clock for spans that the script will see too. */
  public TimeSource local() {
    return local;
  }

  /** What to tell a script. */
  public long micros() {
    return test == null ? SERVER : test.nanos() / 1000;
  }

  /** About what the script will read, since the epoch. */
  long estimateNanos() {
    return test != null ? test.nanos() : System.nanoTime() + offsetNanos.get();
  }

  void heard(long serverMicros) {
    offsetNanos.lazySet(serverMicros * 1000 - System.nanoTime());
  }
}
