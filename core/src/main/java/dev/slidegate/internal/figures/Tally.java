package dev.slidegate.internal.figures;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One policy's minute: each series in six steps or in one, and the keys that were refused most. */
@SuppressWarnings("EnumOrdinal") // The order of the series is their stored format.
public final class Tally {
  public static final int STEPS = 6;

  private final long[][] steps;
  private final List<RefusedKey> keys;

  Tally(int steps) {
    this(new long[steps][Series.ALL.size()], List.of());
  }

  private Tally(long[][] steps, List<RefusedKey> keys) {
    this.steps = steps;
    this.keys = keys;
  }

  public int steps() {
    return steps.length;
  }

  public long value(Series series, int step) {
    return steps[step][series.ordinal()];
  }

  /** That of the whole minute. */
  public long value(Series series) {
    long value = 0;
    for (long[] step : steps) {
      value = series.overTime(value, step[series.ordinal()]);
    }
    return value;
  }

  /** Heaviest first. */
  public List<RefusedKey> keys() {
    return keys;
  }

  /** Only for a minute that is still being recorded. */
  void note(Series series, int step, long value) {
    steps[step][series.ordinal()] = series.overTime(value(series, step), value);
  }

  Tally with(List<RefusedKey> others) {
    return new Tally(steps, others);
  }

  Tally inOneStep() {
    return new Tally(new long[][] {Series.ALL.stream().mapToLong(this::value).toArray()}, keys);
  }

  /** Adds another instance's tally of the same minute. */
  Tally plus(Tally other) {
    if (steps() != other.steps()) {
      return inOneStep().plus(other.inOneStep());
    }
    long[][] sums = new long[steps()][Series.ALL.size()];
    for (int step = 0; step < sums.length; step++) {
      for (int series = 0; series < sums[step].length; series++) {
        sums[step][series] = steps[step][series] + other.steps[step][series];
      }
    }
    return new Tally(sums, RefusedKey.sum(Stream.concat(keys.stream(), other.keys.stream())));
  }

  Packed.Writer write() {
    Packed.Writer out = new Packed.Writer().number(steps.length).number(Series.ALL.size());
    Stream.of(steps).flatMapToLong(LongStream::of).forEach(out::number);
    out.number(keys.size());
    keys.forEach(key -> key.write(out));
    return out;
  }

  static Tally read(Packed.Reader in) {
    long[][] steps = new long[(int) in.number()][];
    int stored = (int) in.number();
    for (int step = 0; step < steps.length; step++) {
      steps[step] = new long[Math.max(stored, Series.ALL.size())];
      for (int series = 0; series < stored; series++) {
        steps[step][series] = in.number();
      }
    }
    List<RefusedKey> keys = new ArrayList<>();
    for (long left = in.number(); left > 0; left--) {
      keys.add(RefusedKey.read(in));
    }
    return new Tally(steps, keys);
  }
}
