package dev.slidegate.replay.report;

import dev.slidegate.internal.limit.Durations;
import dev.slidegate.replay.figures.Spread;
import dev.slidegate.replay.figures.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** A bar chart, as shapes that the page's template draws. Places are percentages of its area. */
record Chart(String title, List<Bar> bars, List<Label> labels, List<Label> limits) {
  private static final double TOP = 12;
  private static final double BOTTOM = 87;

  /** The style is a class of the page, and the hint is shown under the pointer. */
  record Bar(String x, String y, String width, String height, String style, String hint) {}

  record Label(String x, String y, String anchor, String text) {}

  private Chart(String title) {
    this(title, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  /** Requests over time, and in front of them the refusals. */
  static Chart of(Timeline timeline) {
    Chart chart =
        new Chart("Requests in each " + Durations.format(timeline.stepMillis() * 1_000_000));
    int steps = timeline.steps();
    long most = IntStream.range(0, steps).mapToLong(timeline::requests).max().orElse(1);
    double width = 100.0 / steps;
    for (int step = 0; step < steps; step++) {
      String hint =
          "%s: %s, %s refused"
              .formatted(
                  Words.time(timeline.startMillis(step)),
                  Words.count(timeline.requests(step), "request"),
                  Words.number(timeline.refusals(step)));
      chart.addBar(step * width, width * 0.9, (double) timeline.requests(step) / most, "all", hint);
      chart.addBar(
          step * width, width * 0.9, (double) timeline.refusals(step) / most, "over", hint);
    }
    chart.labels.add(label(0, TOP - 4, "start", "at most " + Words.number(most)));
    chart.labels.add(label(0, 98, "start", Words.time(timeline.startMillis(0))));
    chart.labels.add(label(100, 98, "end", Words.time(timeline.startMillis(steps)) + " UTC"));
    return chart;
  }

  /**
   * How many keys had which peak. Each bar reaches twice as far as the one before, and one ends at
   * the limit. Heights are logarithmic too, or the few keys that matter would not show.
   *
   * @param limit negative if there is none
   */
  static Chart of(Spread spread, String window, long limit) {
    Chart chart = new Chart("Keys by their peak in " + window);
    List<Long> ends = ends(spread.max(), limit);
    long all = spread.keysAbove(0);
    double width = 100.0 / ends.size();
    long from = 0;
    for (int i = 0; i < ends.size(); i++) {
      long to = ends.get(i);
      long keys = spread.keysAbove(from) - spread.keysAbove(to);
      double height = 0.85 * Math.log1p((double) keys) / Math.log1p((double) all);
      String hint =
          "%s with a peak from %s to %s"
              .formatted(Words.count(keys, "key"), Words.number(from + 1), Words.number(to));
      String style = limit >= 0 && to > limit ? "over" : "all";
      chart.addBar((i + 0.05) * width, width * 0.9, height, style, hint);
      if (keys > 0) {
        chart.labels.add(label((i + 0.5) * width, top(height) - 2, "middle", Words.number(keys)));
      }
      if (ends.size() <= 12 || i % 2 == 0) {
        chart.labels.add(label((i + 0.5) * width, 98, "middle", "≤" + Words.number(to)));
      }
      from = to;
    }
    if (limit >= 0) {
      double x = (ends.indexOf(limit) + 1) * width;
      chart.limits.add(
          label(x, TOP - 4, x < 10 ? "start" : "middle", "limit " + Words.number(limit)));
    }
    return chart;
  }

  private static List<Long> ends(long max, long limit) {
    List<Long> ends = new ArrayList<>(List.of(Math.max(1, limit)));
    while (ends.get(0) > 1) {
      ends.add(0, ends.get(0) / 2);
    }
    while (ends.get(ends.size() - 1) < Math.max(max, limit + 1)) {
      ends.add(ends.get(ends.size() - 1) * 2);
    }
    return ends;
  }

  private void addBar(double x, double width, double fullness, String style, String hint) {
    if (fullness > 0) {
      double y = Math.min(top(fullness), BOTTOM - 0.7);
      bars.add(new Bar(percent(x), percent(y), percent(width), percent(BOTTOM - y), style, hint));
    }
  }

  private static double top(double fullness) {
    return BOTTOM - fullness * (BOTTOM - TOP);
  }

  private static Label label(double x, double y, String anchor, String text) {
    return new Label(percent(x), percent(y), anchor, text);
  }

  private static String percent(double value) {
    return String.format(Locale.ROOT, "%.2f%%", value);
  }
}
