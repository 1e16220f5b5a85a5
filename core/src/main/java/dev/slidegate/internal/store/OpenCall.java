package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Limit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The record of an admitted call that has not ended, and that holds a place or a cost which is not
 * final. It ends once: with its call, or at {@code max-hold}.
 */
public final class OpenCall {
  final String key;
  final @Nullable String share;
  final boolean holdsPlace;
  final long unsettled;
  private final OpenCalls all;

  /** Guarded by this. */
  private @Nullable Runnable atEnd = () -> {};

  private volatile @Nullable Lease lease;

  /** A call's place as a shared store knows it. */
  public static final class Lease {
    public final UUID id;
    public final String digest;
    public final Limit limit;

    /** Where its share's places are kept, or empty if it has no share. */
    public final String sharePart;

    /** When it is renewed next. */
    public volatile long dueNanos;

    public volatile boolean maybeStored;

    public Lease(UUID id, String digest, String sharePart, Limit limit) {
      this.sharePart = sharePart;
      this.id = id;
      this.digest = digest;
      this.limit = limit;
    }
  }

  OpenCall(String key, @Nullable String share, boolean holdsPlace, long unsettled, OpenCalls all) {
    this.key = key;
    this.share = share;
    this.holdsPlace = holdsPlace;
    this.unsettled = unsettled;
    this.all = all;
  }

  /** Runs a task when the call ends, which may be now. It must not block. */
  public void atEnd(Runnable task) {
    synchronized (this) {
      Runnable earlier = atEnd;
      if (earlier != null) {
        atEnd =
            () -> {
              earlier.run();
              task.run();
            };
        return;
      }
    }
    task.run();
  }

  /** Null unless a shared store is to keep its place, and once it has ended. */
  public @Nullable Lease lease() {
    return lease;
  }

  public void lease(Lease place) {
    lease = place;
    atEnd(() -> lease = null);
  }

  /** Says whether it was still open. */
  public boolean end(boolean gaveBack) {
    Runnable tasks;
    synchronized (this) {
      tasks = atEnd;
      atEnd = null;
    }
    if (tasks != null) {
      tasks.run();
      all.remove(this, gaveBack);
    }
    return tasks != null;
  }
}
