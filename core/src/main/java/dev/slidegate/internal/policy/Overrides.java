package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Places;
import dev.slidegate.internal.store.StoreWriteException;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.table.TableCopy;
import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.ConcurrentModificationException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * One policy's overrides. Writes block, and throw if the store does not confirm them.
 *
 * A key's latest override is one row. What is left of those before it is in a second table, with a row
 * for each window, since each has its own end. Those are written first and lie underneath, so a write that
 * stops half way takes no raise away.
 *
 * A row is replaced only if it is still as it was read. Where another instance was faster, the change starts
 * again from what that one left.
 */
public final class Overrides {
  static final String TABLE = "overrides";
  static final String EARLIER_TABLE = "earlier-overrides";

  private static final System.Logger LOG = System.getLogger(Overrides.class.getName());
  private static final String UNLIMITED = "unlimited";

  /** The row, its label and its limit. The keys of the policy make room for them. */
  private static final int OVERRIDE_BYTES = 768;

  /** After so many tries the store is taken to hold what this instance cannot read. */
  private static final int CHECKED_TRIES = 20;

  private final String policy;
  private final AlgorithmSettings algorithm;
  private final SharedState state;
  private final SharedTable latest;
  private final SharedTable earlier;
  private final MemoryAccount memory;
  private final TimeSource time;
  private final Map<String, Layers> byKey = new ConcurrentHashMap<>();

  /** One row of a key, and the limit that it holds. */
  private record Layer(Row row, Limit parts, boolean isLatest) {}

  /** A key's rows from the bottom up, and what they made of the limit that they met last. */
  private record Layers(
      List<Layer> layers, long firstEndNanos, @Nullable Limit base, @Nullable Limit result) {}

  /** Puts one row in the place of another. Either may be {@link Row#NONE}. */
  private record Swap(SharedTable table, Row before, Row after) {
    Swap reversed() {
      return new Swap(table, /* before= */ after, /* after= */ before);
    }
  }

  /** An override as listings show it. The row's value is its limit. */
  public record Listed(String keyId, Row row, List<String> windows) {}

  public Overrides(
      String policy,
      AlgorithmSettings algorithm,
      SharedState state,
      MemoryAccount memory,
      TimeSource time) {
    this.memory = memory;
    this.policy = policy;
    this.algorithm = algorithm;
    this.state = state;
    this.latest = state.table(policy, TABLE, SharedTable.MAX_ROWS);
    this.earlier = state.table(policy, EARLIER_TABLE, SharedTable.MAX_ROWS);
    this.time = time;
  }

  /** Starts to follow the tables. */
  public void start(Runnable onChange) {
    for (boolean isLatest : new boolean[] {false, true}) {
      TableCopy copy = table(isLatest).copy();
      copy.listen(
          id -> {
            follow(id, isLatest);
            onChange.run();
          });
      copy.rows().forEach(row -> follow(row.id(), isLatest));
    }
  }

  private SharedTable table(boolean isLatest) {
    return isLatest ? latest : earlier;
  }

  private void follow(String rowId, boolean isLatest) {
    byKey.compute(
        isLatest ? rowId : rowId.substring(rowId.indexOf(' ') + 1),
        (unused, before) -> {
          List<Layer> layers = new ArrayList<>(before == null ? List.of() : before.layers);
          int size = layers.size();
          layers.removeIf(layer -> layer.isLatest == isLatest && layer.row.id().equals(rowId));
          Row row = table(isLatest).copy().find(rowId);
          Limit parts = row == null ? null : parse(row);
          if (row != null && parts != null) {
            layers.add(new Layer(row, parts, isLatest));
          }
          layers.sort(
              Comparator.comparing(Layer::isLatest)
                  .thenComparing(layer -> !layer.parts.isUnlimited()));
          memory.add((long) OVERRIDE_BYTES * (layers.size() - size));
          long firstEndNanos =
              layers.stream().mapToLong(layer -> layer.row.untilNanos()).min().orElse(0);
          return layers.isEmpty() ? null : new Layers(layers, firstEndNanos, null, null);
        });
  }

  private @Nullable Limit parse(Row row) {
    try {
      return algorithm.limit(policy, row.value().strip());
    } catch (SettingException e) {
      // As when an instance with another algorithm wrote it.
      LOG.log(
          System.Logger.Level.WARNING,
          "Policy " + policy + " ignores an override that " + e.getMessage());
      return null;
    }
  }

  public boolean isEmpty() {
    return byKey.isEmpty();
  }

  /** The limit with the key's overrides on top, or null if the key has none. */
  public @Nullable Limit apply(String key, Limit limit) {
    String id = state.id(key);
    Layers own = byKey.get(id);
    if (own == null) {
      return null;
    }
    if (limit.equals(own.base)
        && (own.firstEndNanos == Row.FOREVER || own.firstEndNanos > time.nanos())) {
      return own.result;
    }
    Limit result = null;
    for (Layer layer : live(own)) {
      result = algorithm.override(result == null ? limit : result, layer.parts);
    }
    byKey.replace(id, own, new Layers(own.layers, own.firstEndNanos, limit, result));
    return result;
  }

  private List<Layer> live(@Nullable Layers own) {
    long nowNanos = time.nanos();
    return own == null
        ? List.of()
        : own.layers.stream().filter(layer -> layer.row.untilNanos() > nowNanos).toList();
  }

  /** Another instance may have written a moment ago. */
  private List<Layer> stored(String id) {
    StoreWriteException.confirmed(latest.refresh());
    return live(byKey.get(id));
  }

  /**
   * Overrides the windows that the text names. The key's other overrides go on.
   *
   * @param durationNanos {@link Row#FOREVER} for one that lasts until it is removed
   * @throws SettingException if the text is no limit, or there is no room for another override
   */
  public synchronized void put(LabelledKey key, String text, long durationNanos, AuditNote audit) {
    Limit parts = SettingException.reading("limit", text, () -> algorithm.limit(policy, text));
    long untilNanos = durationNanos == Row.FOREVER ? Row.FOREVER : time.nanos() + durationNanos;
    String id = state.id(key.key());
    Row row = new Row(id, "", untilNanos, false, key.label(), audit.note(), audit.by());
    change(id, layers -> putting(row, parts, layers));
  }

  private List<Swap> putting(Row row, Limit parts, List<Layer> layers) {
    String version = nextVersion(layers);
    List<Swap> swaps = new ArrayList<>();
    List<Swap> removals = new ArrayList<>();
    for (Layer layer : layers) {
      windows(layer.parts)
          .forEach(
              (window, part) -> {
                boolean replaced =
                    parts.isUnlimited()
                        || (!part.isUnlimited() && algorithm.override(part, parts).equals(parts));
                if (layer.isLatest && !replaced) {
                  String rowId = window + " " + row.id();
                  swaps.add(
                      new Swap(
                          earlier, find(layers, rowId), with(layer.row, rowId, part + version)));
                } else if (!layer.isLatest && replaced) {
                  removals.add(new Swap(earlier, layer.row, Row.NONE));
                }
              });
    }
    swaps.add(new Swap(latest, find(layers, row.id()), with(row, row.id(), parts + version)));
    swaps.addAll(removals);
    return swaps;
  }

  /**
   * Stores compare rows without their ends, so spaces after the limit tell a renewed row from the
   * old one. Every release reads past them.
   */
  private static String nextVersion(List<Layer> layers) {
    List<Integer> taken =
        layers.stream()
            .map(layer -> layer.row.value().length() - layer.row.value().strip().length())
            .toList();
    int version = taken.isEmpty() ? 0 : (taken.get(taken.size() - 1) + 1) % 16;
    while (taken.contains(version)) {
      version++;
    }
    return " ".repeat(version);
  }

  private static Row find(List<Layer> layers, String rowId) {
    return layers.stream()
        .map(Layer::row)
        .filter(row -> row.id().equals(rowId))
        .findFirst()
        .orElse(Row.NONE);
  }

  /**
   * Makes the swaps that follow from a key's rows, and says whether there were any. The swap of the
   * latest row settles the change, and any after it only tidy up.
   */
  private boolean change(String id, Function<List<Layer>, List<Swap>> plan) {
    for (int tries = 0; ; tries++) {
      boolean checked = tries < CHECKED_TRIES;
      List<Swap> swaps = plan.apply(stored(id));
      List<Swap> made = new ArrayList<>();
      List<Runnable> steps = new ArrayList<>();
      for (Swap swap : swaps) {
        steps.add(
            () -> {
              if (make(swap, checked)) {
                made.add(swap);
              } else if (made.stream().noneMatch(each -> each.table.equals(latest))) {
                throw new ConcurrentModificationException();
              }
            });
      }
      try {
        StoreWriteException.inSteps(steps);
        return tries > 0 || !swaps.isEmpty();
      } catch (ConcurrentModificationException overtaken) {
        // What was copied underneath may have been removed on top meanwhile.
        made.stream()
            .filter(swap -> !swap.after.equals(Row.NONE))
            .forEach(swap -> make(swap.reversed(), true));
      }
    }
  }

  /** False if it is checked, and the row is no longer as it was read. */
  private boolean make(Swap swap, boolean checked) {
    SharedTable table = swap.table;
    if (swap.after.equals(Row.NONE)) {
      return StoreWriteException.confirmed(
              checked ? table.removeIfUnchanged(swap.before) : table.remove(swap.before.id()))
          || !checked;
    }
    SharedTable.Put put =
        StoreWriteException.confirmed(
            checked ? table.putIfUnchanged(swap.after, swap.before) : table.put(swap.after, false));
    if (put == SharedTable.Put.FULL) {
      throw new SettingException(
          "Policy " + policy + " already has " + SharedTable.MAX_ROWS + " overrides",
          "Remove some, or look limits up with limit-from, which takes any number of keys.");
    }
    return put == SharedTable.Put.WRITTEN;
  }

  /** Each part as a limit of its own, by the name of its window. */
  private static Map<String, Limit> windows(Limit parts) {
    if (parts.isUnlimited()) {
      return Map.of(UNLIMITED, parts);
    }
    Map<String, Limit> windows = new LinkedHashMap<>();
    parts.rates().forEach(rate -> windows.put(rate.window(), parts.with(List.of(rate), null)));
    if (parts.hasPlaces()) {
      windows.put(Places.NAME, parts.with(List.of(), parts.concurrent()));
    }
    return windows;
  }

  private static Row with(Row row, String id, String limit) {
    return new Row(id, limit, row.untilNanos(), false, row.label(), row.note(), row.by());
  }

  /** Removes all of a key's overrides, and says whether it had any. */
  public synchronized boolean remove(String key) {
    String id = state.id(key);
    return change(
        id,
        layers -> {
          List<Swap> swaps = new ArrayList<>();
          layers.forEach(layer -> swaps.add(new Swap(table(layer.isLatest), layer.row, Row.NONE)));
          // A row that this instance cannot parse is not among the layers.
          Row top = latest.copy().find(id);
          if (top != null && layers.stream().noneMatch(Layer::isLatest)) {
            swaps.add(new Swap(latest, top, Row.NONE));
          }
          return swaps;
        });
  }

  /** The same for some windows, named as in a listing. */
  public synchronized boolean remove(String key, Collection<String> windows) {
    return change(state.id(key), layers -> removing(windows, layers));
  }

  private List<Swap> removing(Collection<String> windows, List<Layer> layers) {
    List<Swap> swaps = new ArrayList<>();
    for (Layer layer : layers) {
      Map<String, Limit> left = new LinkedHashMap<>(windows(layer.parts));
      if (left.keySet().removeAll(windows)) {
        String text = left.values().stream().map(Limit::toString).collect(Collectors.joining(", "));
        swaps.add(
            new Swap(
                table(layer.isLatest),
                layer.row,
                left.isEmpty() ? Row.NONE : with(layer.row, layer.row.id(), text)));
      }
    }
    return swaps;
  }

  public void clear() {
    StoreWriteException.inSteps(
        List.of(
            () -> StoreWriteException.confirmed(earlier.clear()),
            () -> StoreWriteException.confirmed(latest.clear())));
  }

  public List<Listed> listed() {
    return byKey.keySet().stream().flatMap(this::listedUnder).toList();
  }

  public List<Listed> listed(String key) {
    return listedUnder(state.id(key)).toList();
  }

  private Stream<Listed> listedUnder(String id) {
    return live(byKey.get(id)).stream()
        .map(
            layer ->
                new Listed(
                    id,
                    with(layer.row, layer.row.id(), layer.row.value().strip()),
                    List.copyOf(windows(layer.parts).keySet())));
  }

  public void sweep() {
    earlier.copy().sweep();
    latest.copy().sweep();
  }
}
