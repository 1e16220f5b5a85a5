package dev.slidegate.internal.figures;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.table.LocalState;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.TableCopy;
import dev.slidegate.internal.time.Timer;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FiguresTest {
  private final ManualTimeSource time = new ManualTimeSource();
  @AutoClose private final Timer timer = new Timer(time);
  private final TableCopy table = new TableCopy(time);
  private final Random random = new Random(1);

  /** A policy whose calls the test makes up. */
  private final class Traffic implements Source {
    final String name;
    final Map<Long, Long> refused = new HashMap<>();
    long admissions;

    Traffic(String name) {
      this.name = name;
    }

    void call(long admitted, long refusals) {
      admissions += admitted;
      refused.merge(minute(), refusals, Long::sum);
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public long read(Series series) {
      return series == Series.ADMISSIONS ? admissions : 0;
    }

    @Override
    public Totals totals() {
      return new Totals(Map.of("admissions", admissions), Map.of(), List.of());
    }

    @Override
    public List<RefusedKey> refusedIn(long minute, int most) {
      long refusals = refused.getOrDefault(minute, 0L);
      return refusals == 0
          ? List.of()
          : List.of(
              new RefusedKey(
                  "key-" + (name + minute).hashCode(), "", false, "1/1m", false, refusals));
    }
  }

  private long minute() {
    return time.nanos() / Recorder.MINUTE_NANOS;
  }

  private Figures instance(String id, MemoryBudget budget, boolean shared) {
    SharedState local = new LocalState(time);
    SharedState fleet =
        (SharedState)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SharedState.class},
                (proxy, method, arguments) -> method.getName().equals("published") ? table : true);
    return new Figures(
        () -> new Instance(id, "", 1, Instant.EPOCH), shared ? fleet : local, timer, budget);
  }

  @Test
  void historyAddsUpThoughWritesAreLostAndInstancesAreCutOffAndReplaced() {
    Map<Figures, Traffic> fleet = new LinkedHashMap<>();
    Map<Long, Long> expected = new TreeMap<>();
    for (int tick = 0; tick < 1500; tick++) {
      if (tick % 300 == 0 && tick > 0) {
        Figures oldest = fleet.keySet().iterator().next();
        oldest.due(true, true).forEach(table::put);
        fleet.remove(oldest);
      }
      while (fleet.size() < 3) {
        Figures figures =
            instance(Integer.toHexString(random.nextInt()), new MemoryBudget(1 << 30), true);
        fleet.put(figures, new Traffic("api"));
        figures.add(fleet.get(figures));
      }
      List<Row> underWay = new ArrayList<>();
      boolean outage = tick % 300 > 100 && tick % 300 < 140;
      for (Map.Entry<Figures, Traffic> each : fleet.entrySet()) {
        long calls = tick < 1400 ? 1 + random.nextInt(9) : 0;
        each.getValue().call(calls, calls);
        expected.merge(minute(), calls, Long::sum);
        each.getKey().due(true, false).stream()
            .filter(row -> !outage && random.nextInt(4) > 0)
            .forEach(underWay::add);
      }
      underWay.forEach(table::put);
      time.advance(Duration.ofSeconds(5));
      fleet.keySet().forEach(Figures::sample);
    }
    expected.values().removeIf(calls -> calls == 0);

    FiguresView view = instance("newcomer", new MemoryBudget(1 << 30), true).view();
    Map<Long, Tally> history = view.history("api", 1440);

    assertThat(history.keySet()).isEqualTo(expected.keySet());
    history.forEach(
        (minute, tally) -> {
          assertThat(tally.value(Series.ADMISSIONS)).isEqualTo(expected.get(minute));
          assertThat(tally.keys())
              .extracting(RefusedKey::refusals)
              .containsExactly(expected.get(minute));
        });
    assertThat(view.members()).hasSize(3);
    assertThat(table.rows()).hasSize(expected.size() + 3);
  }

  @Test
  void aMinuteIsKeptForADay() {
    Figures figures = instance("one", new MemoryBudget(1 << 30), false);
    Traffic traffic = new Traffic("api");
    figures.add(traffic);
    traffic.call(3, 2);
    for (int hour = 0; hour < 24; hour++) {
      time.advance(Duration.ofHours(1));
      figures.sample();
    }
    assertThat(figures.view().history("api", 9999).values())
        .extracting(tally -> tally.value(Series.ADMISSIONS))
        .containsExactly(3L);

    time.advance(Duration.ofMinutes(1));
    assertThat(figures.view().history("api", 9999)).isEmpty();
  }

  @Test
  void aThousandBusyPoliciesStayWithinTheBudgetAndLoseTheirOldestMinutes() {
    MemoryBudget budget = new MemoryBudget(1 << 20);
    Figures figures = instance("one", budget, false);
    List<Traffic> policies =
        IntStream.range(0, 1000).mapToObj(index -> new Traffic("policy" + index)).toList();
    policies.forEach(figures::add);
    for (int minute = 0; minute < 60; minute++) {
      policies.forEach(policy -> policy.call(1 + random.nextInt(1000), 1 + random.nextInt(1000)));
      time.advance(Duration.ofMinutes(1));
      figures.sample();
    }

    assertThat(budget.usedBytes()).isBetween(budget.maxBytes() / 4, budget.maxBytes() / 2);
    assertThat(figures.view().history("policy999", 1440))
        .hasSizeBetween(20, 59)
        .containsKey(minute() - 1)
        .doesNotContainKey(0L);
  }
}
