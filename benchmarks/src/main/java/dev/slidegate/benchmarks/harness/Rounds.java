package dev.slidegate.benchmarks.harness;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * One contender's figure in each round. Contenders take turns in short rounds, so that the
 * machine's drift hits all alike, and the median of the rounds' ratios counts.
 */
public final class Rounds {
  private final double[] figures;

  public Rounds(DoubleStream figures) {
    this.figures = figures.toArray();
  }

  /** Each contender measures one round when it is asked. The first rounds only warm it up. */
  public static List<Rounds> inTurns(int warmUps, int rounds, List<DoubleSupplier> contenders) {
    double[][] figures = new double[contenders.size()][warmUps + rounds];
    for (int round = 0; round < warmUps + rounds; round++) {
      for (int each = 0; each < contenders.size(); each++) {
        figures[each][round] = contenders.get(each).getAsDouble();
      }
    }
    return Arrays.stream(figures).map(all -> new Rounds(Arrays.stream(all).skip(warmUps))).toList();
  }

  /** These rounds, and then those of a later start of the same contender. */
  public Rounds and(Rounds later) {
    return new Rounds(DoubleStream.concat(Arrays.stream(figures), Arrays.stream(later.figures)));
  }

  public double median() {
    double[] sorted = Arrays.stream(figures).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** The ratio in each round. */
  public Rounds against(Rounds other) {
    return with(other, (own, theirs) -> own / theirs);
  }

  public Rounds minus(Rounds other) {
    return with(other, (own, theirs) -> own - theirs);
  }

  private Rounds with(Rounds other, DoubleBinaryOperator operator) {
    return new Rounds(
        IntStream.range(0, figures.length)
            .mapToDouble(round -> operator.applyAsDouble(figures[round], other.figures[round])));
  }

  /** The median as a ratio, with the lowest round and the highest. */
  public String asRatio() {
    return String.format(
        Locale.ROOT,
        "%s (%.2f to %.2f)",
        Table.ratio(median()),
        Arrays.stream(figures).min().orElseThrow(),
        Arrays.stream(figures).max().orElseThrow());
  }
}
