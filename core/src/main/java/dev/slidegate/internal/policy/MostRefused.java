package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.figures.RefusedKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * The keys refused most in the last five minutes, in fixed memory. Each minute has a Space-Saving
 * summary: when it is full, a new key takes over the smallest counter and goes on from there, so a
 * key with more than 1/64 of a minute's refusals is never lost. Only what a key earned itself is
 * reported, which keeps a flood of one-off keys from looking heavy.
 *
 * A refusal never waits here. In a flood only a sample is recorded, with a weight to match: the
 * share halves after every 128 samples, until the sweeper restores it.
 */
public final class MostRefused {
  private static final int MINUTES = 5;
  private static final int COUNTERS_PER_MINUTE = 64;
  private static final int SAMPLES_PER_HALVING = 128;
  private static final int MAX_WEIGHT = 1 << 16;

  private final TimeSource time;
  private final KeyLabels labels;
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<Period, Map<String, Counter>> summaries = new HashMap<>();
  private final Supplier<RandomGenerator> random;
  private volatile int weight = 1;
  private int samples;
  private volatile Setting setting = new Setting("", false);

  /** Refusals under another limit or mode say nothing of the present ones, and are kept apart. */
  private record Setting(String limit, boolean shadow) {}

  private record Period(long minute, Setting setting) {}

  /** A key as operators may see it, and about how often it was refused. */
  public record Key(String label, boolean masked, long refusals) {}

  private static final class Counter {
    final String key;
    final boolean masked;

    /** Only for a key that is too long to keep. Other labels are made when they are listed. */
    final @Nullable String label;

    final long inherited;
    long own;

    Counter(String key, boolean masked, @Nullable String label, long inherited) {
      this.key = key;
      this.masked = masked;
      this.label = label;
      this.inherited = inherited;
    }

    long rank() {
      return inherited + own;
    }
  }

  MostRefused(TimeSource time, KeyLabels labels) {
    this(time, labels, ThreadLocalRandom::current);
  }

  MostRefused(TimeSource time, KeyLabels labels, Supplier<RandomGenerator> random) {
    this.random = random;
    this.time = time;
    this.labels = labels;
  }

  void record(String key, boolean secret) {
    int sampleWeight = weight;
    if ((random.get().nextInt() & (sampleWeight - 1)) == 0 && lock.tryLock()) {
      try {
        add(key, secret, sampleWeight);
      } finally {
        lock.unlock();
      }
    }
  }

  void follow(PolicySettings settings) {
    setting = new Setting(settings.limit().toString(), settings.mode() == Mode.SHADOW);
  }

  void restoreSampling() {
    lock.lock();
    try {
      weight = 1;
      samples = 0;
    } finally {
      lock.unlock();
    }
  }

  /** Those of the present limit and mode. */
  public List<Key> top(int count) {
    return heaviest(totals(period -> period.setting.equals(setting)), count)
        .map(total -> new Key(labelOf(total), total.masked, total.own))
        .toList();
  }

  /** One minute's, heaviest first. */
  List<RefusedKey> in(long minute, int count, UnaryOperator<String> ids) {
    List<RefusedKey> keys = new ArrayList<>();
    for (Setting each : settingsIn(minute)) {
      heaviest(sum(new Period(minute, each)::equals), count)
          .forEach(
              total -> {
                String label = labelOf(total);
                keys.add(
                    new RefusedKey(
                        label,
                        label.equals(total.key) ? "" : ids.apply(total.key),
                        total.masked,
                        each.limit,
                        each.shadow,
                        total.own));
              });
    }
    return RefusedKey.sum(keys.stream());
  }

  private List<Setting> settingsIn(long minute) {
    lock.lock();
    try {
      return summaries.keySet().stream()
          .filter(period -> period.minute == minute)
          .map(Period::setting)
          .toList();
    } finally {
      lock.unlock();
    }
  }

  private static Stream<Counter> heaviest(Map<String, Counter> totals, int count) {
    return totals.values().stream()
        .sorted(
            Comparator.comparingLong((Counter total) -> -total.own)
                .thenComparing(total -> total.key))
        .limit(count);
  }

  /** The recently refused keys that have this label, as text that their store takes. */
  List<String> keysLabelled(String label) {
    return totals(period -> true).values().stream()
        .filter(total -> labelOf(total).equals(label))
        .map(total -> total.key)
        .toList();
  }

  /** The label under which a key is listed, or null if it is not. */
  public @Nullable String listedLabel(String key) {
    Counter total = totals(period -> true).get(labels.compact(key));
    return total == null ? null : labelOf(total);
  }

  private String labelOf(Counter counter) {
    return counter.label != null ? counter.label : labels.of(counter.key, counter.masked);
  }

  private Map<String, Counter> totals(Predicate<Period> counts) {
    long first = currentMinute() - MINUTES;
    return sum(counts.and(period -> period.minute >= first));
  }

  /** By key, a new counter with the sum of some summaries. */
  private Map<String, Counter> sum(Predicate<Period> counts) {
    Map<String, Counter> totals = new HashMap<>();
    lock.lock();
    try {
      for (Map.Entry<Period, Map<String, Counter>> summary : summaries.entrySet()) {
        for (Counter each :
            counts.test(summary.getKey()) ? summary.getValue().values() : List.<Counter>of()) {
          totals.computeIfAbsent(each.key, key -> new Counter(key, each.masked, each.label, 0))
                  .own +=
              each.own;
        }
      }
    } finally {
      lock.unlock();
    }
    return totals;
  }

  private void add(String anyKey, boolean masked, int sampleWeight) {
    String key = labels.compact(anyKey);
    long minute = currentMinute();
    dropBefore(minute);
    Map<String, Counter> counters =
        summaries.computeIfAbsent(new Period(minute, setting), unused -> new HashMap<>());
    Counter counter = counters.get(key);
    if (counter == null) {
      long inherited = 0;
      if (counters.size() == COUNTERS_PER_MINUTE) {
        Counter least = Collections.min(counters.values(), Comparator.comparingLong(Counter::rank));
        counters.remove(least.key);
        inherited = least.rank();
      }
      counter =
          new Counter(
              key, masked, key.equals(anyKey) ? null : labels.of(anyKey, masked), inherited);
      counters.put(key, counter);
    }
    counter.own += sampleWeight;
    if (++samples % SAMPLES_PER_HALVING == 0) {
      weight = Math.min(MAX_WEIGHT, 2 * sampleWeight);
    }
  }

  private void dropBefore(long currentMinute) {
    summaries.keySet().removeIf(period -> period.minute < currentMinute - MINUTES);
  }

  private long currentMinute() {
    return Math.floorDiv(time.nanos(), TimeUnit.MINUTES.toNanos(1));
  }
}
