package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.StoreWriteException;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One policy's overrides. Writes block, and throw if the store does not confirm them. */
public final class Overrides {
  static final String TABLE = "overrides";

  private static final System.Logger LOG = System.getLogger(Overrides.class.getName());

  /** The row, its label and its limit. The keys of the policy make room for them. */
  private static final int OVERRIDE_BYTES = 768;

  private final String policy;
  private final AlgorithmSettings algorithm;
  private final SharedState state;
  private final SharedTable table;
  private final MemoryAccount memory;
  private final TimeSource time;
  private final Map<String, Parsed> parsed = new ConcurrentHashMap<>();

  /** An override's limit, and what it made of the limit that it met last. */
  private record Parsed(Limit parts, long untilNanos, @Nullable Limit base, Limit result) {}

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
    this.table = state.table(policy, TABLE, SharedTable.MAX_ROWS);
    this.time = time;
  }

  /** Starts to follow the table. */
  public void start(Runnable onChange) {
    table
        .copy()
        .listen(
            id -> {
              parse(id);
              onChange.run();
            });
    table.copy().rows().forEach(row -> parse(row.id()));
  }

  private void parse(String id) {
    parsed.compute(
        id,
        (unused, before) -> {
          Parsed after = parse(table.copy().find(id));
          memory.add((after == null ? 0 : OVERRIDE_BYTES) - (before == null ? 0 : OVERRIDE_BYTES));
          return after;
        });
  }

  private @Nullable Parsed parse(@Nullable Row row) {
    try {
      Limit parts = row == null ? null : algorithm.limit(policy, row.value());
      return row == null || parts == null ? null : new Parsed(parts, row.untilNanos(), null, parts);
    } catch (SettingException e) { // As when an instance with another algorithm wrote it.
      LOG.log(
          System.Logger.Level.WARNING,
          "Policy " + policy + " ignores an override that " + e.getMessage());
      return null;
    }
  }

  public boolean isEmpty() {
    return parsed.isEmpty();
  }

  /** The limit with the key's override on top, or null if the key has none. */
  public @Nullable Limit apply(String key, Limit limit) {
    String id = state.id(key);
    Parsed own = parsed.get(id);
    if (own == null || (own.untilNanos != Row.FOREVER && own.untilNanos <= time.nanos())) {
      return null;
    }
    if (limit.equals(own.base)) {
      return own.result;
    }
    Limit result = algorithm.override(limit, own.parts);
    parsed.replace(id, own, new Parsed(own.parts, own.untilNanos, limit, result));
    return result;
  }

  /**
   * Sets a key's override.
   *
   * @param durationNanos {@link Row#FOREVER} for one that lasts until it is removed
   * @throws SettingException if the text is no limit, or there is no room for another override
   */
  public void put(LabelledKey key, String text, long durationNanos, AuditNote audit) {
    Limit parts = SettingException.reading("limit", text, () -> algorithm.limit(policy, text));
    long untilNanos = durationNanos == Row.FOREVER ? Row.FOREVER : time.nanos() + durationNanos;
    Row row =
        new Row(
            state.id(key.key()),
            parts.toString(),
            untilNanos,
            false,
            key.label(),
            audit.note(),
            audit.by());
    if (StoreWriteException.confirmed(table.put(row, false)) == SharedTable.Put.FULL) {
      throw new SettingException(
          "Policy " + policy + " already has " + SharedTable.MAX_ROWS + " overrides",
          "Remove some, or look limits up with limit-from, which takes any number of keys.");
    }
  }

  /** Says whether the key had an override. */
  public boolean remove(String key) {
    return StoreWriteException.confirmed(table.remove(state.id(key)));
  }

  public void clear() {
    StoreWriteException.confirmed(table.clear());
  }

  /** Each has the override's limit as its value. */
  public List<Row> rows() {
    return table.copy().rows();
  }

  public void sweep() {
    table.copy().sweep();
  }
}
