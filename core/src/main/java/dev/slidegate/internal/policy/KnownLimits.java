package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.memory.MemoryStore;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The last answer of a policy's look-ups for each key, which holds while they fail. After a
 * failure, one call at a time asks again for that key, at most once a second.
 */
public final class KnownLimits {
  /** The record, its answers, its fingerprint and its node in the map. */
  private static final int KEY_BYTES = 160;

  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A look-up that has not ended after so long no longer keeps others from asking. */
  private static final long ABANDONED_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** How long the answer for a key outlives its counts, while there is room. */
  private static final long IDLE_NANOS = TimeUnit.DAYS.toNanos(1);

  private static final long NOT_FAILING = Long.MIN_VALUE;

  private final MemoryStore local;
  private final TimeSource time;
  private final Map<Long, Known> byKey = new ConcurrentHashMap<>();

  /** What {@code limit-from} and {@code tier} said. */
  public record Plan(@Nullable Limit own, @Nullable String tier) {}

  /** One key's answers. Each is null until it has been given once. */
  public final class Known {
    private volatile @Nullable Plan plan;
    private volatile @Nullable BillingCalendar calendar;
    private volatile long askFromNanos = NOT_FAILING;
    private volatile boolean used = true;
    private long usedNanos;

    /** Whether this call is to ask. If so, it must tell {@link #learn} how that went. */
    public boolean mayAsk() {
      if (!used) {
        used = true;
      }
      if (askFromNanos == NOT_FAILING) {
        return true;
      }
      synchronized (this) {
        long nowNanos = time.nanos();
        boolean due = nowNanos >= askFromNanos;
        askFromNanos = due ? nowNanos + ABANDONED_NANOS : askFromNanos;
        return due;
      }
    }

    /** Takes null for a look-up that failed. */
    public void learn(@Nullable Plan newPlan, @Nullable BillingCalendar newCalendar) {
      if (newPlan != null && !newPlan.equals(plan)) {
        plan = newPlan;
      }
      if (newCalendar != null && !newCalendar.equals(calendar)) {
        calendar = newCalendar;
      }
      if (newPlan == null || newCalendar == null) {
        askFromNanos = time.nanos() + RETRY_NANOS;
      } else if (askFromNanos != NOT_FAILING) {
        askFromNanos = NOT_FAILING;
      }
    }

    public @Nullable Plan plan() {
      return plan;
    }

    public @Nullable BillingCalendar calendar() {
      return calendar;
    }
  }

  KnownLimits(MemoryStore local, TimeSource time) {
    this.local = local;
    this.time = time;
  }

  /** The key's record, which is not kept if there is no room for it. */
  public Known of(String key) {
    Long print = local.fingerprint(key);
    Known known = byKey.get(print);
    if (known == null) {
      known =
          byKey.computeIfAbsent(
              print,
              unused ->
                  byKey.size() < local.maxKeys() && local.memory().trySpare(KEY_BYTES)
                      ? new Known()
                      : null);
    }
    return known != null ? known : new Known();
  }

  /** Creates nothing. */
  public @Nullable Known find(String key) {
    return byKey.get(local.fingerprint(key));
  }

  void sweep() {
    long nowNanos = time.nanos();
    boolean roomy =
        byKey.size() < local.maxKeys()
            && local.memory().freeBytes() > 2 * local.memory().heldBytes();
    byKey.forEach(
        (print, known) -> {
          if (known.used) {
            known.used = false;
            known.usedNanos = nowNanos;
          } else if ((!roomy || nowNanos - known.usedNanos > IDLE_NANOS) && !local.holds(print)) {
            forget(print);
          }
        });
  }

  void forgetAll() {
    byKey.keySet().forEach(this::forget);
  }

  private void forget(Long print) {
    if (byKey.remove(print) != null) {
      local.memory().add(-KEY_BYTES);
    }
  }
}
