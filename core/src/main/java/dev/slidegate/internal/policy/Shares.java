package dev.slidegate.internal.policy;

import dev.slidegate.internal.figures.Holding;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Places;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.Share;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Who holds how much of a policy's shared limits on this instance. The stores keep no names, so
 * this remembers those of a bounded number of shares. Each sweep keeps the ones that hold most, and
 * makes room for those who call next.
 */
public final class Shares {
  private static final int MAX_KNOWN = 256;
  private static final int MAX_LISTED = 64;

  private final MemoryStore local;
  private final KeyLabels labels;
  private final boolean showKeys;
  private final Map<Id, Known> known = new ConcurrentHashMap<>();

  private record Id(String key, String share) {}

  private record Known(String key, boolean secretKey, Share share, Limit limit) {}

  Shares(MemoryStore local, KeyLabels labels, boolean showKeys) {
    this.local = local;
    this.labels = labels;
    this.showKeys = showKeys;
  }

  /** Notes an admitted call. */
  public void note(String key, boolean secretKey, Share share, Limit limit) {
    Id id = new Id(key, share.name());
    Known before = known.get(id);
    if (before == null
        ? known.size() < MAX_KNOWN
        : before.share.weight() != share.weight() || !before.limit.equals(limit)) {
      known.put(id, new Known(key, secretKey, share, limit));
    }
  }

  /** The shares that hold most, in that order. */
  public List<Holding> holdings() {
    return most().stream().map(this::holding).toList();
  }

  void sweep() {
    if (!known.isEmpty()) {
      Set<Known> kept = Set.copyOf(most());
      known.values().removeIf(each -> !kept.contains(each));
    }
  }

  private List<Known> most() {
    return known.values().stream()
        .map(each -> Map.entry(each, local.shares().fraction(each.key, each.share, each.limit)))
        .filter(held -> held.getValue() > 0)
        .sorted(Map.Entry.<Known, Double>comparingByValue().reversed())
        .limit(MAX_LISTED)
        .map(Map.Entry::getKey)
        .toList();
  }

  private Holding holding(Known of) {
    String key = labels.of(of.key, of.secretKey && !showKeys);
    String share = labels.of(of.share.name(), of.share.secret() && !showKeys);
    int weight = of.share.weight();
    return Stream.concat(
            of.limit.shared().held().rates().stream()
                .map(
                    rate ->
                        new Holding(
                            key,
                            share,
                            weight,
                            rate.window(),
                            local.shares().held(of.key, of.share, rate),
                            rate.count())),
            Stream.ofNullable(of.limit.concurrent())
                .map(
                    places ->
                        new Holding(
                            key,
                            share,
                            weight,
                            Places.NAME,
                            local.openCalls().places(of.key, of.share),
                            places.count())))
        .max(Comparator.comparingDouble(Holding::fraction))
        .orElseThrow();
  }
}
