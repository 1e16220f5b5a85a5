package dev.slidegate.internal.actuate;

import dev.slidegate.internal.figures.FiguresView;
import dev.slidegate.internal.figures.Series;
import dev.slidegate.internal.figures.Tally;
import dev.slidegate.internal.figures.Totals;
import dev.slidegate.internal.policy.LiveSettings;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicyFigures;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * What the dashboard's list needs of a policy, for the whole fleet.
 *
 * @param changed whether the fleet or any instance has a live change
 * @param lately the half minutes of the last five to six minutes, oldest first, for each count that
 *     had any
 */
record PolicyBrief(
    String name,
    String limit,
    String mode,
    List<String> appliesTo,
    boolean available,
    boolean changed,
    Map<String, List<Long>> lately) {
  private static final int STEPS_PER_POINT = Tally.STEPS / 2;

  static PolicyBrief of(Policy policy, Rules rules, FiguresView view) {
    PolicySettings settings =
        policy.isRemote() ? policy.live().withoutOwnChange() : policy.settings();
    boolean changed =
        !policy.live().onFleet().equals(LiveSettings.Change.NONE)
            || FleetReport.totals(policy, view).values().stream()
                .map(Totals::texts)
                .anyMatch(
                    texts ->
                        texts.containsKey(PolicyFigures.OWN_LIMIT)
                            || texts.containsKey(PolicyFigures.OWN_MODE));
    Map<String, List<Long>> lately = new LinkedHashMap<>();
    Map<Long, Tally> minutes = view.recent(PolicyFigures.nameOf(policy), null);
    for (Series series : List.of(Series.ADMISSIONS, Series.REJECTIONS, Series.SHADOW_REJECTIONS)) {
      if (minutes.values().stream().anyMatch(tally -> tally.value(series) > 0)) {
        lately.put(Names.of(series), points(series, minutes, view.now().getEpochSecond()));
      }
    }
    return new PolicyBrief(
        policy.name(),
        settings.limit().toString(),
        Names.of(settings.mode()),
        rules.appliesTo(policy),
        policy.store().isAvailable(),
        changed,
        lately);
  }

  private static List<Long> points(Series series, Map<Long, Tally> minutes, long nowSeconds) {
    long firstMinute = nowSeconds / 60 - 5;
    long[] points = new long[(int) (nowSeconds / 30 - 2 * firstMinute + 1)];
    minutes.forEach(
        (minute, tally) -> {
          for (int step = 0; step < tally.steps(); step++) {
            // Another instance's clock may be ahead.
            points[
                    (int)
                        Math.min(
                            points.length - 1,
                            2 * (minute - firstMinute) + step / STEPS_PER_POINT)] +=
                tally.value(series, step);
          }
        });
    return LongStream.of(points).boxed().toList();
  }
}
