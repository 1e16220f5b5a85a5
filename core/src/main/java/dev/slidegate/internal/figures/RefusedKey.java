package dev.slidegate.internal.figures;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * About how often one key was refused under one limit and mode.
 *
 * @param id how tables know the key, or empty if the label is the key itself
 */
public record RefusedKey(
    String label, String id, boolean masked, String limit, boolean shadow, long refusals) {
  static final Comparator<RefusedKey> HEAVIEST_FIRST =
      Comparator.comparingLong((RefusedKey key) -> -key.refusals).thenComparing(RefusedKey::label);

  public RefusedKey with(String otherLimit, long otherRefusals) {
    return new RefusedKey(label, id, masked, otherLimit, shadow, otherRefusals);
  }

  /** Adds up those that differ only in their refusals, and puts the heaviest first. */
  public static List<RefusedKey> sum(Stream<RefusedKey> keys) {
    Map<RefusedKey, Long> sums = new LinkedHashMap<>();
    keys.forEach(key -> sums.merge(key.with(key.limit, 0), key.refusals, Long::sum));
    return sums.entrySet().stream()
        .map(sum -> sum.getKey().with(sum.getKey().limit, sum.getValue()))
        .sorted(HEAVIEST_FIRST)
        .toList();
  }

  void write(Packed.Writer out) {
    out.text(label)
        .text(id)
        .number(masked ? 1 : 0)
        .text(limit)
        .number(shadow ? 1 : 0)
        .number(refusals);
  }

  static RefusedKey read(Packed.Reader in) {
    return new RefusedKey(
        in.text(), in.text(), in.number() == 1, in.text(), in.number() == 1, in.number());
  }
}
