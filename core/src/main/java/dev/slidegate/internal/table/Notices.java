package dev.slidegate.internal.table;

import java.util.concurrent.CompletableFuture;

/**
 * Lets one caller in the whole fleet be the first to do a thing for a key. Only forgetting may
 * block.
 */
public interface Notices {
  /** Completes with true for the first caller within so long, and with false in an outage. */
  CompletableFuture<Boolean> claim(String key, String name, long durationNanos);

  /** Notes that the key has no reason to claim anything now, as after another instance's reset. */
  void recheck(String key);

  /** Lets a key claim everything again. */
  void forget(String key);

  /** Lets every key claim again, once its store has been reset too. */
  void forgetAll();

  /** Drops what has expired from this instance's memory. */
  void sweep();
}
