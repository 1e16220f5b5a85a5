package dev.slidegate.internal.figures;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tallies of one minute, by policy, as the text of a row. */
final class Tallies {
  /** SQL stores hold a text of up to 65,535 bytes. */
  private static final int MAX_CHARS = 60_000;

  /** So many of the heaviest keys are kept even where the row is longer than it should be. */
  private static final int FEWEST_KEYS = 32;

  private Tallies() {}

  /**
   * Leaves out keys until the text is short enough: first each policy's lighter ones, so that one
   * policy's flood does not push out another's worst key. Policies go only if no row would hold
   * them, the quietest first.
   */
  static String pack(Map<String, Tally> tallies, int keysPerPolicy, int wantedChars) {
    record Ranked(String policy, int rank, RefusedKey key) {}
    List<Ranked> ranked = new ArrayList<>();
    tallies.forEach(
        (policy, tally) -> {
          for (int rank = 0; rank < Math.min(keysPerPolicy, tally.keys().size()); rank++) {
            ranked.add(new Ranked(policy, rank, tally.keys().get(rank)));
          }
        });
    ranked.sort(
        Comparator.comparingInt(Ranked::rank)
            .thenComparing(Ranked::key, RefusedKey.HEAVIEST_FIRST));
    List<Map.Entry<String, Tally>> busiest = new ArrayList<>(tallies.entrySet());
    busiest.sort(
        Comparator.comparingLong(
            each ->
                -each.getValue().value(Series.ADMISSIONS)
                    - each.getValue().value(Series.REJECTIONS)));

    int keys = ranked.size();
    int policies = busiest.size();
    while (true) {
      Map<String, List<RefusedKey>> kept =
          ranked.stream()
              .limit(keys)
              .collect(
                  Collectors.groupingBy(
                      Ranked::policy, Collectors.mapping(Ranked::key, Collectors.toList())));
      Packed.Writer out = new Packed.Writer();
      busiest.stream()
          .limit(policies)
          .sorted(Map.Entry.comparingByKey())
          .forEach(
              each ->
                  out.text(each.getKey())
                      .block(
                          each.getValue()
                              .with(kept.getOrDefault(each.getKey(), List.of()))
                              .write()));
      String text = out.pack();
      if (text.length() > wantedChars && keys > FEWEST_KEYS) {
        keys = Math.max(FEWEST_KEYS, keys / 2);
      } else if (text.length() > MAX_CHARS) {
        policies = policies * 3 / 4;
      } else {
        return text;
      }
    }
  }

  /** Adds a row's tallies to those of other instances. A null policy means all. */
  static void addTo(Map<String, Tally> sums, String packed, @Nullable String policy) {
    Packed.Reader in = Packed.Reader.of(packed);
    while (in.hasMore()) {
      String name = in.text();
      Packed.Reader block = in.block();
      if (policy == null || policy.equals(name)) {
        sums.merge(name, Tally.read(block), Tally::plus);
      }
    }
  }
}
