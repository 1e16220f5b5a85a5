package dev.slidegate.internal.figures;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What one share holds of the part of its key's limit of which it holds most. The key and the share
 * are labels.
 *
 * @param weight that of a recent call
 * @param window such as {@code 1s} or {@code concurrent}
 */
public record Holding(String key, String share, int weight, String window, long held, long limit) {
  public double fraction() {
    return (double) held / Math.max(1, limit);
  }

  /** Adds up what several instances say of each share, and puts those that hold most first. */
  public static List<Holding> sum(Stream<Holding> holdings) {
    Map<List<String>, Holding> sums = new LinkedHashMap<>();
    holdings.forEach(
        each ->
            sums.merge(
                List.of(each.key, each.share, each.window),
                each,
                (one, other) ->
                    new Holding(
                        one.key,
                        one.share,
                        one.weight,
                        one.window,
                        one.held + other.held,
                        Math.max(one.limit, other.limit))));
    return sums.values().stream()
        .sorted(Comparator.comparingDouble(Holding::fraction).reversed())
        .toList();
  }

  void write(Packed.Writer out) {
    out.text(key).text(share).number(weight).text(window).number(held).number(limit);
  }

  static Holding read(Packed.Reader in) {
    return new Holding(
        in.text(), in.text(), (int) in.number(), in.text(), in.number(), in.number());
  }
}
