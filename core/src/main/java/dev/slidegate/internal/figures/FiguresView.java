package dev.slidegate.internal.figures;

import dev.slidegate.internal.table.Row;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The published rows at one moment. It unpacks what is asked for, and is for one thread. */
public final class FiguresView {
  private final Map<RowId, Row> rows;
  private final long epochNanos;
  private final Map<String, Member> members = new TreeMap<>();
  private final Map<String, NavigableMap<Long, Map<String, Tally>>> recentByInstance =
      new HashMap<>();

  /** A live instance, when it last published, and its totals by policy. */
  public record Member(Instance instance, Instant heard, Map<String, Totals> totals) {}

  FiguresView(Map<RowId, Row> rows, long epochNanos, Function<Row, Instant> written) {
    this.rows = rows;
    this.epochNanos = epochNanos;
    rows.forEach(
        (id, row) -> {
          if (id.kind() == RowId.Kind.TOTALS) {
            Packed.Reader in = Packed.Reader.of(row.value());
            Instance instance = Instance.read(in);
            Member member =
                members.computeIfAbsent(
                    instance.id(),
                    unused -> new Member(instance, written.apply(row), new HashMap<>()));
            while (in.hasMore()) {
              member.totals.put(in.text(), Totals.read(in.block()));
            }
          }
        });
  }

  public Instant now() {
    return Instant.EPOCH.plusNanos(epochNanos);
  }

  public Collection<Member> members() {
    return members.values();
  }

  /** A policy's present minute and the five before it, on one instance or, for null, on all. */
  public NavigableMap<Long, Tally> recent(String policy, @Nullable String instance) {
    return of(
        policy,
        recentByInstance.computeIfAbsent(
            Objects.requireNonNullElse(instance, ""), unused -> minutes(null, 5, instance)));
  }

  /**
   * The fleet's tallies by their minute since the epoch, for the present one and so many before it.
   */
  public NavigableMap<Long, Tally> history(String policy, int minutes) {
    return of(policy, minutes(policy, minutes, null));
  }

  private static NavigableMap<Long, Tally> of(
      String policy, NavigableMap<Long, Map<String, Tally>> minutes) {
    NavigableMap<Long, Tally> own = new TreeMap<>();
    minutes.forEach(
        (minute, tallies) -> {
          Tally tally = tallies.get(policy);
          if (tally != null) {
            own.put(minute, tally);
          }
        });
    return own;
  }

  private NavigableMap<Long, Map<String, Tally>> minutes(
      @Nullable String policy, int minutes, @Nullable String instance) {
    long first = Math.floorDiv(epochNanos, Recorder.MINUTE_NANOS) - minutes;
    NavigableMap<Long, Map<String, Tally>> sums = new TreeMap<>();
    rows.forEach(
        (id, row) -> {
          boolean counts =
              switch (id.kind()) {
                case TOTALS -> false;
                case HISTORY -> instance == null;
                case MINUTE ->
                    instance == null
                        ? !id.isIncludedIn(rows.get(id.history()))
                        : id.instance().equals(instance);
              };
          if (counts && id.minute() >= first) {
            Tallies.addTo(
                sums.computeIfAbsent(id.minute(), unused -> new HashMap<>()), row.value(), policy);
          }
        });
    return sums;
  }
}
