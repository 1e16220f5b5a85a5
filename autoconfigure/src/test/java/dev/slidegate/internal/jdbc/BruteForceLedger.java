package dev.slidegate.internal.jdbc;

import dev.slidegate.DailyUsage;
import dev.slidegate.internal.fleet.Ledger;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One key's monthly quota, credits and history, kept as a list of every single permit. */
final class BruteForceLedger {
  enum Source {
    QUOTA,
    CREDITS,
    OVERAGE
  }

  /** Its period is a month and the number of its resets so far. */
  record Unit(Object call, Object period, LocalDate day, Source source) {}

  /** An admitted call. */
  record Call(Object id, LocalDate day) {}

  private final List<Unit> units = new ArrayList<>();
  private final List<YearMonth> resets = new ArrayList<>();
  long quota;
  long overage;
  long balance;

  private Object period(LocalDate day) {
    return List.of(YearMonth.from(day), Collections.frequency(resets, YearMonth.from(day)));
  }

  long count(LocalDate today, Source... sources) {
    return units.stream()
        .filter(unit -> unit.period.equals(period(today)) && List.of(sources).contains(unit.source))
        .count();
  }

  boolean fits(long cost, LocalDate today) {
    return cost
        <= Math.max(0, quota - count(today, Source.QUOTA))
            + balance
            + Math.max(0, overage - count(today, Source.OVERAGE));
  }

  void add(Call call, long permits) {
    long free = quota - count(call.day, Source.QUOTA);
    for (int index = 0; index < permits; index++) {
      Source source = index < free ? Source.QUOTA : balance > 0 ? Source.CREDITS : Source.OVERAGE;
      balance -= source == Source.CREDITS ? 1 : 0;
      units.add(new Unit(call.id, period(call.day), call.day, source));
    }
  }

  void refund(Call call, long permits) {
    long left = permits;
    for (int index = units.size() - 1; left > 0; index--) {
      if (units.get(index).call.equals(call.id)) {
        balance += units.remove(index).source == Source.CREDITS ? 1 : 0;
        left--;
      }
    }
  }

  void reset(LocalDate today) {
    resets.add(YearMonth.from(today));
  }

  List<DailyUsage> history() {
    return units.stream()
        .collect(
            Collectors.groupingBy(
                Unit::day, TreeMap::new, Collectors.mapping(Unit::source, Collectors.toList())))
        .entrySet()
        .stream()
        .<DailyUsage>map(
            day ->
                new Ledger.Used(
                    day.getKey(),
                    day.getValue().size(),
                    Collections.frequency(day.getValue(), Source.CREDITS),
                    Collections.frequency(day.getValue(), Source.OVERAGE)))
        .toList();
  }
}
