package dev.slidegate.replay.figures;

import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A limit that leaves a share of all keys alone.
 *
 * @param stopped how many keys went beyond it
 * @param farthest the first few of those, by how far
 */
public record Suggestion(int perMille, String limit, int stopped, List<Stopped> farthest) {
  private static final int NAMED = 5;

  /** A key, and its peak in the span whose rate it exceeds most. */
  public record Stopped(String key, int peak, Span span) {}

  private record Rate(int count, Span span) {
    double fullness(Peaks peaks, int index) {
      return (double) peaks.peak(index, span.index()) / count;
    }
  }

  /**
   * Each rate stops other keys, so the 99th percentiles together would stop more than 1%. This
   * finds the lowest percentile whose rates together do not.
   */
  static Suggestion of(Peaks peaks, List<Span> spans, int perMille, IntFunction<String> labels) {
    List<Spread> spreads = spans.stream().map(span -> peaks.spread(span.index())).toList();
    IntFunction<List<Rate>> ratesAt =
        rank ->
            IntStream.range(0, spans.size())
                .mapToObj(i -> new Rate(spreads.get(i).atRank(rank), spans.get(i)))
                .toList();
    int low = Spread.rank(peaks.keys(), perMille);
    int mayStop = peaks.keys() - low;
    for (int high = peaks.keys(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (beyond(peaks, ratesAt.apply(middle)).count() <= mayStop) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    List<Rate> rates = ratesAt.apply(low);
    List<Integer> stopped =
        beyond(peaks, rates)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> -fullest(peaks, rates, i).fullness(peaks, i)))
            .toList();
    return new Suggestion(
        perMille,
        rates.stream().map(rate -> rate.count + "/" + rate.span).collect(Collectors.joining(", ")),
        stopped.size(),
        stopped.stream()
            .limit(NAMED)
            .map(
                index -> {
                  Span span = fullest(peaks, rates, index).span;
                  return new Stopped(
                      labels.apply(peaks.keyId(index)), peaks.peak(index, span.index()), span);
                })
            .toList());
  }

  private static IntStream beyond(Peaks peaks, List<Rate> rates) {
    return IntStream.range(0, peaks.keys())
        .filter(index -> fullest(peaks, rates, index).fullness(peaks, index) > 1);
  }

  private static Rate fullest(Peaks peaks, List<Rate> rates, int index) {
    Rate fullest = rates.get(0);
    for (Rate rate : rates) {
      fullest = rate.fullness(peaks, index) > fullest.fullness(peaks, index) ? rate : fullest;
    }
    return fullest;
  }
}
