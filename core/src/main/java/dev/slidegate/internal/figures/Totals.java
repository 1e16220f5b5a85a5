package dev.slidegate.internal.figures;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One policy on one instance: its counts since the start, its levels now and its settings. They go
 * by name, so that releases can differ in what they publish.
 */
public record Totals(Map<String, Long> numbers, Map<String, String> texts, List<Holding> shares) {
  public static final Totals NONE = new Totals(Map.of(), Map.of(), List.of());

  public long number(String name) {
    return numbers.getOrDefault(name, 0L);
  }

  Packed.Writer write(int mostShares) {
    Packed.Writer out = new Packed.Writer().number(numbers.size());
    numbers.forEach((name, number) -> out.text(name).number(number));
    out.number(texts.size());
    texts.forEach((name, text) -> out.text(name).text(text));
    out.number(Math.min(mostShares, shares.size()));
    shares.stream().limit(mostShares).forEach(share -> share.write(out));
    return out;
  }

  static Totals read(Packed.Reader in) {
    Totals totals = new Totals(new HashMap<>(), new HashMap<>(), new ArrayList<>());
    for (long left = in.number(); left > 0; left--) {
      totals.numbers.put(in.text(), in.number());
    }
    for (long left = in.number(); left > 0; left--) {
      totals.texts.put(in.text(), in.text());
    }
    for (long left = in.number(); left > 0; left--) {
      totals.shares.add(Holding.read(in));
    }
    return totals;
  }
}
