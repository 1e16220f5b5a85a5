package dev.slidegate.internal.redis.shared;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.SharedStates;
import org.jspecify.annotations.Nullable;

/** Opens an application's shared state when the first policy on Redis needs it. */
public final class RedisStates implements SharedStates, AutoCloseable {
  private final Connection redis;
  private final String prefix;
  private final boolean serverClock;
  private @Nullable RedisState state;

  /** Without the server's clock, the scripts take their time from this instance, as in tests. */
  public RedisStates(Connection redis, String prefix, boolean serverClock) {
    this.redis = redis;
    this.prefix = prefix;
    this.serverClock = serverClock;
  }

  @Override
  public synchronized SharedState on(TimeSource time) {
    if (state == null) {
      state = new RedisState(redis, prefix, time, serverClock);
    }
    return state;
  }

  @Override
  public synchronized void close() {
    if (state != null) {
      state.close();
    }
  }
}
