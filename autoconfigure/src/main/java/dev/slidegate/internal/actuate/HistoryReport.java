package dev.slidegate.internal.actuate;

import dev.slidegate.internal.figures.FiguresView;
import dev.slidegate.internal.figures.Series;
import dev.slidegate.internal.figures.Tally;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicyFigures;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** A policy's history in the endpoint's JSON. Minutes in which nothing happened are left out. */
record HistoryReport(String now, List<Span> minutes) implements OperationResponseBody {
  private static final int STEP_SECONDS = 60 / Tally.STEPS;

  /**
   * A minute, or ten seconds of a recent one. Counts are sums, and levels the highest.
   *
   * @param figures those that are not 0
   */
  record Span(
      String start,
      Map<String, Long> figures,
      @Nullable List<FleetReport.Refused> mostRefused,
      @Nullable List<Span> steps) {}

  static HistoryReport of(
      Policy policy, FiguresView view, @Nullable String last, @Nullable String instance) {
    long minutes =
        last == null ? 24 * 60 : TimeUnit.NANOSECONDS.toMinutes(Fields.durationNanos("last", last));
    String name = PolicyFigures.nameOf(policy);
    List<Span> spans = new ArrayList<>();
    (instance == null ? view.history(name, (int) minutes) : view.recent(name, instance))
        .forEach((minute, tally) -> spans.add(minute(Instant.ofEpochSecond(60 * minute), tally)));
    return new HistoryReport(KeyListing.format(view.now()), spans);
  }

  private static Span minute(Instant start, Tally tally) {
    List<Span> steps =
        tally.steps() == 1
            ? null
            : IntStream.range(0, tally.steps())
                .mapToObj(
                    step ->
                        new Span(
                            start.plusSeconds((long) step * STEP_SECONDS).toString(),
                            figures(series -> tally.value(series, step)),
                            null,
                            null))
                .toList();
    return new Span(
        start.toString(),
        figures(tally::value),
        FleetReport.Refused.heaviest(tally.keys().stream()),
        steps);
  }

  private static Map<String, Long> figures(Function<Series, Long> value) {
    Map<String, Long> figures = PolicyReport.byName(Series.values(), value);
    figures.values().removeIf(figure -> figure == 0);
    return figures;
  }
}
