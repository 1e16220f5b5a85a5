package dev.slidegate.internal.figures;

import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.TableCopy;
import dev.slidegate.internal.time.Timer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Samples this instance's policies into minutes, and keeps each minute's rows until they are
 * stored.
 */
final class Recorder {
  static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);
  static final int DAY_MINUTES = 24 * 60;

  private static final int POLICIES_PER_PAGE = 200;
  private static final int KEYS_PER_POLICY = 16;
  private static final int PAGE_CHARS = 16_000;

  private final Supplier<Instance> self;
  private final Timer timer;
  private final long maxUnstoredChars;
  private final List<Sampled> policies = new ArrayList<>();

  /** Oldest first. */
  private final Map<RowId, Row> unstored = new LinkedHashMap<>();

  private long sampledNanos;

  private static final class Sampled {
    final Source source;
    final Map<Series, Long> counts = new EnumMap<>(Series.class);
    @Nullable Tally open;

    Sampled(Source source) {
      this.source = source;
    }

    void sample(int step) {
      for (Series series : Series.ALL) {
        long value = source.read(series);
        if (series.isCount && value > 0) {
          value -= Objects.requireNonNullElse(counts.put(series, value), 0L);
        }
        if (value > 0) {
          open = open == null ? new Tally(Tally.STEPS) : open;
          open.note(series, step, value);
        }
      }
    }
  }

  Recorder(Supplier<Instance> self, Timer timer, long maxUnstoredChars) {
    this.self = self;
    this.timer = timer;
    this.maxUnstoredChars = maxUnstoredChars;
    this.sampledNanos = epochNanos();
  }

  long epochNanos() {
    return timer.nowNanos() + timer.wallClock().driftNanos();
  }

  /** When a minute leaves the history, on this instance's clock. */
  long endNanos(long minute) {
    return (minute + DAY_MINUTES + 1) * MINUTE_NANOS - timer.wallClock().driftNanos();
  }

  synchronized void add(Source source) {
    policies.add(new Sampled(source));
  }

  /** What has happened since the sample before goes into the step of that one. */
  synchronized void sample() {
    int step = (int) (Math.floorMod(sampledNanos, MINUTE_NANOS) * Tally.STEPS / MINUTE_NANOS);
    policies.forEach(policy -> policy.sample(step));
    // A clock that steps back must not open a minute again, whose row would replace the earlier
    // one.
    long nowNanos = Math.max(sampledNanos, epochNanos());
    if (Math.floorDiv(nowNanos, MINUTE_NANOS) != openMinute()) {
      unstored.putAll(openRows());
      policies.forEach(policy -> policy.open = null);
      long chars = unstored.values().stream().mapToLong(Figures::bytes).sum();
      for (Iterator<Row> oldest = unstored.values().iterator();
          chars > maxUnstoredChars;
          oldest.remove()) {
        chars -= Figures.bytes(oldest.next());
      }
    }
    sampledNanos = nowNanos;
  }

  private long openMinute() {
    return Math.floorDiv(sampledNanos, MINUTE_NANOS);
  }

  /** The rows of this instance's minutes that the table lacks, or has an earlier state of. */
  synchronized Map<RowId, Row> minutes(TableCopy table) {
    unstored.entrySet().removeIf(own -> isStored(own.getKey(), own.getValue(), table));
    Map<RowId, Row> rows = openRows();
    rows.entrySet().removeIf(own -> isStored(own.getKey(), own.getValue(), table));
    rows.putAll(unstored);
    return rows;
  }

  private boolean isStored(RowId id, Row own, TableCopy table) {
    Row stored = table.find(own.id());
    return (stored != null && stored.value().equals(own.value()))
        || id.isIncludedIn(table.find(id.history().toString()))
        || own.untilNanos() <= timer.nowNanos();
  }

  private Map<RowId, Row> openRows() {
    long minute = openMinute();
    Map<RowId, Row> rows = new LinkedHashMap<>();
    forEachPage(
        (author, page) -> {
          Map<String, Tally> tallies = new HashMap<>();
          for (Sampled policy : page) {
            if (policy.open != null) {
              tallies.put(
                  policy.source.name(),
                  policy.open.with(policy.source.refusedIn(minute, KEYS_PER_POLICY)));
            }
          }
          if (!tallies.isEmpty()) {
            RowId id = new RowId(RowId.Kind.MINUTE, minute, author);
            rows.put(
                id,
                id.row(Tallies.pack(tallies, KEYS_PER_POLICY, PAGE_CHARS), "", endNanos(minute)));
          }
        });
    return rows;
  }

  /** The text of each row with this instance and its totals. */
  synchronized Map<RowId, String> totals() {
    Map<RowId, String> rows = new LinkedHashMap<>();
    forEachPage(
        (author, page) -> {
          Map<String, Totals> totals = new LinkedHashMap<>();
          page.forEach(policy -> totals.put(policy.source.name(), policy.source.totals()));
          totals.values().removeIf(Totals.NONE::equals);
          rows.put(new RowId(RowId.Kind.TOTALS, 0, author), pack(totals, KEYS_PER_POLICY));
        });
    return rows;
  }

  /** Lists fewer shares until the row is short enough. */
  private String pack(Map<String, Totals> totals, int shares) {
    Packed.Writer out = new Packed.Writer();
    self.get().write(out);
    totals.forEach((policy, own) -> out.text(policy).block(own.write(shares)));
    String text = out.pack();
    return text.length() > PAGE_CHARS && shares > 0 ? pack(totals, shares / 2) : text;
  }

  private void forEachPage(BiConsumer<String, List<Sampled>> action) {
    for (int first = 0; first < policies.size(); first += POLICIES_PER_PAGE) {
      action.accept(
          RowId.author(self.get().id(), first / POLICIES_PER_PAGE),
          policies.subList(first, Math.min(policies.size(), first + POLICIES_PER_PAGE)));
    }
  }
}
