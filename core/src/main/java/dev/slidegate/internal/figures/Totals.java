package dev.slidegate.internal.figures;

import java.util.HashMap;
import java.util.Map;

/**
 * One policy on one instance: its counts since the start, its levels now and its settings. They go
 * by name, so that releases can differ in what they publish.
 */
public record Totals(Map<String, Long> numbers, Map<String, String> texts) {
  public static final Totals NONE = new Totals(Map.of(), Map.of());

  public long number(String name) {
    return numbers.getOrDefault(name, 0L);
  }

  Packed.Writer write() {
    Packed.Writer out = new Packed.Writer().number(numbers.size());
    numbers.forEach((name, number) -> out.text(name).number(number));
    out.number(texts.size());
    texts.forEach((name, text) -> out.text(name).text(text));
    return out;
  }

  static Totals read(Packed.Reader in) {
    Totals totals = new Totals(new HashMap<>(), new HashMap<>());
    for (long left = in.number(); left > 0; left--) {
      totals.numbers.put(in.text(), in.number());
    }
    for (long left = in.number(); left > 0; left--) {
      totals.texts.put(in.text(), in.text());
    }
    return totals;
  }
}
