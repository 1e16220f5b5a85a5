package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * The limits that {@code limit-from} has given, so that each is parsed once. They are paid for from
 * the policy's memory. When that or the bound is reached, the cache starts afresh at a later sweep.
 */
public final class ParsedLimits {
  private static final int MAX_LIMITS = 1 << 17;
  private static final int MAP_ENTRY_BYTES = 96;
  private static final int PART_BYTES = 160;
  private static final long MIN_AGE_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final MemoryAccount memory;
  private final TimeSource time;
  private final Map<Object, Limit> limits = new ConcurrentHashMap<>();
  private volatile long fullSinceNanos = Long.MAX_VALUE;

  /** A bare count means something else once the policy's limit has changed. */
  private record Count(long count, Limit of) {}

  ParsedLimits(MemoryAccount memory, TimeSource time) {
    this.memory = memory;
    this.time = time;
  }

  /** Throws {@link SettingException} for text that is neither a limit nor a count. */
  public Limit of(PolicySettings settings, String text) {
    Limit known = limits.get(text);
    if (known != null) {
      return known;
    }
    return text.length() < 20 && text.chars().allMatch(Character::isDigit)
        ? of(settings, Numbers.parse(text, 0, Rate.MAX_COUNT))
        : keep(text, settings.algorithm().limit(settings.name(), text));
  }

  /** Throws {@link SettingException} unless the policy's limit has one rate. */
  public Limit of(PolicySettings settings, long count) {
    Count id = new Count(count, settings.limit());
    Limit known = limits.get(id);
    return known != null
        ? known
        : keep(id, settings.algorithm().withCount(settings.limit(), count));
  }

  private Limit keep(Object id, Limit limit) {
    if (limits.size() >= MAX_LIMITS || !memory.tryReserve(bytes(id, limit))) {
      fullSinceNanos = Math.min(fullSinceNanos, time.nanos());
    } else if (limits.putIfAbsent(id, limit) != null) {
      memory.add(-bytes(id, limit));
    }
    return limit;
  }

  private static long bytes(Object id, Limit limit) {
    long partBytes = (long) PART_BYTES * (limit.rateCount() + 1) * (limit.hasCalendar() ? 2 : 1);
    return MAP_ENTRY_BYTES + partBytes + (id instanceof String text ? text.length() : 0);
  }

  void sweep() {
    if (fullSinceNanos <= time.nanos() - MIN_AGE_NANOS) {
      fullSinceNanos = Long.MAX_VALUE;
      for (Object id : List.copyOf(limits.keySet())) {
        memory.add(-bytes(id, Objects.requireNonNull(limits.remove(id))));
      }
    }
  }
}
