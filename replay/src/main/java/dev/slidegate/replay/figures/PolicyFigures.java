package dev.slidegate.replay.figures;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** What one policy would have done. */
public final class PolicyFigures {
  private static final int NAMED = 10;

  /** A rolling rate, against which the keys' peaks are drawn. */
  public record Rate(long count, long windowMillis, String window) {}

  public record RefusedKey(String key, int refusals) {}

  private final String name;
  private final String description;
  private final List<Rate> rates;
  private final Keys keys;
  private final UnaryOperator<String> labels;
  private final BitSet seen = new BitSet();
  private final IntIntHashMap refusals = new IntIntHashMap();
  private final Timeline timeline = new Timeline();
  private final Peaks peaks;
  private long requests;
  private long refused;
  private long waited;

  /** Takes the rates whose peaks are wanted, and the way from a key to its text in a report. */
  public PolicyFigures(
      String name, String description, List<Rate> rates, Keys keys, UnaryOperator<String> labels) {
    this.name = name;
    this.description = description;
    this.rates = rates;
    this.keys = keys;
    this.labels = labels;
    this.peaks = new Peaks(rates.stream().mapToLong(Rate::windowMillis).toArray());
  }

  /** Notes a request that meets the policy, and returns its key's number. */
  public int arrived(String key, long epochMillis) {
    int keyId = keys.id(key);
    requests++;
    seen.set(keyId);
    if (!rates.isEmpty()) {
      peaks.add(keyId, epochMillis);
    }
    return keyId;
  }

  /** Notes the answer, which comes later if the request waits. */
  public void decided(int keyId, long epochMillis, boolean refusal, boolean afterWaiting) {
    timeline.add(epochMillis, refusal);
    if (refusal) {
      refused++;
      refusals.addTo(keyId, 1);
    } else if (afterWaiting) {
      waited++;
    }
  }

  public List<RefusedKey> mostRefused() {
    return Arrays.stream(refusals.keys().toArray())
        .mapToObj(keyId -> new RefusedKey(keys.text(keyId), refusals.get(keyId)))
        .sorted(
            Comparator.comparingInt(RefusedKey::refusals).reversed().thenComparing(RefusedKey::key))
        .limit(NAMED)
        .map(each -> new RefusedKey(labels.apply(each.key), each.refusals))
        .toList();
  }

  public String name() {
    return name;
  }

  public String description() {
    return description;
  }

  public long requests() {
    return requests;
  }

  public long refused() {
    return refused;
  }

  /** Those that passed after waiting for their turn. */
  public long waited() {
    return waited;
  }

  public int keys() {
    return seen.cardinality();
  }

  public int keysRefused() {
    return refusals.size();
  }

  public Timeline timeline() {
    return timeline;
  }

  public List<Rate> rates() {
    return rates;
  }

  public Spread spread(Rate rate) {
    return peaks.spread(rates.indexOf(rate));
  }
}
