package dev.slidegate.internal.actuate;

import dev.slidegate.internal.figures.FiguresView;
import dev.slidegate.internal.figures.Holding;
import dev.slidegate.internal.figures.RefusedKey;
import dev.slidegate.internal.figures.Series;
import dev.slidegate.internal.figures.Tally;
import dev.slidegate.internal.figures.Totals;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicyFigures;
import dev.slidegate.internal.policy.PolicyFigures.Total;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.text.Names;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One policy over all live instances, in the endpoint's JSON.
 *
 * @param instances each one's own figures by its id, only where a single policy is asked for
 */
record FleetReport(
    long admissions,
    Map<String, Long> rejections,
    long shadowRejections,
    List<Refused> mostRefused,
    @Nullable List<Holding> shares,
    @Nullable Map<String, OnInstance> instances) {
  private static final int LISTED_KEYS = 10;

  /** Only a key that a shadow policy would have refused has {@code shadow}. */
  record Refused(String label, boolean masked, long refusals, @Nullable Boolean shadow) {
    /** Whatever the limit was. */
    static List<Refused> heaviest(Stream<RefusedKey> keys) {
      return RefusedKey.sum(keys.map(key -> key.with("", key.refusals()))).stream()
          .limit(LISTED_KEYS)
          .map(
              key ->
                  new Refused(
                      key.label(), key.masked(), key.refusals(), key.shadow() ? true : null))
          .toList();
    }
  }

  /** An instance that has had no call and no change tells no limit and mode. */
  record OnInstance(
      @Nullable String limit,
      @Nullable String mode,
      PolicyReport.@Nullable Change change,
      long admissions,
      Map<String, Long> rejections,
      long shadowRejections,
      long fallbacks,
      long keys,
      PolicyReport.Queue queue,
      PolicyReport.Times waits,
      long inFlight,
      @Nullable Long concurrencyLimit,
      PolicyReport.Fullness fullness,
      List<Refused> mostRefused,
      @Nullable List<Holding> shares) {}

  static FleetReport of(Policy policy, FiguresView view, boolean byInstance) {
    String name = PolicyFigures.nameOf(policy);
    Map<String, Totals> totals = totals(policy, view);
    Map<String, OnInstance> instances = new TreeMap<>();
    if (byInstance) {
      totals.forEach(
          (id, own) ->
              instances.put(
                  id, onInstance(own, mostRefused(policy, view.recent(name, id), List.of(own)))));
    }
    return new FleetReport(
        sum(totals.values(), Series.ADMISSIONS.name()),
        rejections(totals.values()),
        sum(totals.values(), Series.SHADOW_REJECTIONS.name()),
        mostRefused(policy, view.recent(name, null), totals.values()),
        shares(totals.values()),
        byInstance ? instances : null);
  }

  static Map<String, Totals> totals(Policy policy, FiguresView view) {
    String name = PolicyFigures.nameOf(policy);
    Map<String, Totals> totals = new TreeMap<>();
    view.members()
        .forEach(
            member ->
                totals.put(
                    member.instance().id(), member.totals().getOrDefault(name, Totals.NONE)));
    return totals;
  }

  private static OnInstance onInstance(Totals own, List<Refused> mostRefused) {
    Map<String, String> texts = own.texts();
    var change =
        new PolicyReport.Change(
            texts.get(PolicyFigures.OWN_LIMIT), texts.get(PolicyFigures.OWN_MODE));
    ToLongFunction<Enum<?>> number = name -> own.number(name.name());
    return new OnInstance(
        texts.get(PolicyFigures.LIMIT),
        texts.get(PolicyFigures.MODE),
        change.limit() == null && change.mode() == null ? null : change,
        number.applyAsLong(Series.ADMISSIONS),
        rejections(List.of(own)),
        number.applyAsLong(Series.SHADOW_REJECTIONS),
        number.applyAsLong(Total.FALLBACKS),
        number.applyAsLong(Total.KEYS),
        new PolicyReport.Queue(
            number.applyAsLong(Series.QUEUE_LENGTH),
            number.applyAsLong(Total.LONGEST_QUEUE),
            (int) number.applyAsLong(Series.WAITING)),
        new PolicyReport.Times(
            number.applyAsLong(Total.WAITS), number.applyAsLong(Total.WAITED_MILLIS) / 1e3),
        number.applyAsLong(Series.IN_FLIGHT),
        own.numbers().get(Series.CONCURRENCY_LIMIT.name()),
        new PolicyReport.Fullness(
            number.applyAsLong(Total.MEDIAN_FULLNESS) / 1e6,
            number.applyAsLong(Total.P99_FULLNESS) / 1e6,
            number.applyAsLong(Total.MAX_FULLNESS) / 1e6),
        mostRefused,
        shares(List.of(own)));
  }

  /** Only refusals under a limit and mode that one of these instances has now. */
  private static List<Refused> mostRefused(
      Policy policy, Map<Long, Tally> minutes, Collection<Totals> instances) {
    Set<List<Object>> present = new HashSet<>();
    for (Totals each : instances) {
      present.add(
          List.of(
              each.texts()
                  .getOrDefault(
                      PolicyFigures.LIMIT, policy.live().withoutOwnChange().limit().toString()),
              each.texts()
                  .getOrDefault(
                      PolicyFigures.MODE, Names.of(policy.live().withoutOwnChange().mode()))
                  .equals(Names.of(Mode.SHADOW))));
    }
    return Refused.heaviest(
        minutes.values().stream()
            .flatMap(tally -> tally.keys().stream())
            .filter(key -> present.contains(List.of(key.limit(), key.shadow()))));
  }

  /** Null while no share holds anything. */
  private static @Nullable List<Holding> shares(Collection<Totals> instances) {
    List<Holding> shares = Holding.sum(instances.stream().flatMap(each -> each.shares().stream()));
    return shares.isEmpty() ? null : shares;
  }

  private static Map<String, Long> rejections(Collection<Totals> instances) {
    return PolicyReport.byName(
        Cause.values(), cause -> sum(instances, PolicyFigures.nameOf(cause)));
  }

  private static long sum(Collection<Totals> instances, String name) {
    return instances.stream().mapToLong(each -> each.number(name)).sum();
  }
}
