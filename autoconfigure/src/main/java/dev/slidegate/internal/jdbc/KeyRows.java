package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.fleet.KeyState;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The rows of {@code slidegate_keys} that one transaction has locked. They are locked in the order
 * of their ids, and new ones are inserted in that order afterwards, so transactions do not wait for
 * each other in a circle. Of two that insert the same row, one fails and is tried again.
 */
final class KeyRows {
  private static final long MINUTE_MICROS = TimeUnit.MINUTES.toMicros(1);
  private static final long DAY_MICROS = TimeUnit.DAYS.toMicros(1);
  private static final List<String> KEY = List.of("id");
  private static final List<String> OTHERS = List.of("state", "expires");

  private final Transaction transaction;
  private final Map<Id, byte[]> stored = new HashMap<>();
  private final SortedMap<Id, List<Object>> changed = new TreeMap<>();
  private long nowMicros;

  /**
   * Eight bytes for the prefix and policy, sixteen for the key and eight for the part, in
   * hexadecimal.
   */
  record Id(String hex) implements Comparable<Id> {
    static Id of(long policy, String digest, long part) {
      return new Id(HexFormat.of().toHexDigits(policy) + digest + HexFormat.of().toHexDigits(part));
    }

    static Id of(byte[] bytes) {
      return new Id(HexFormat.of().formatHex(bytes));
    }

    byte[] bytes() {
      return HexFormat.of().parseHex(hex);
    }

    @Override
    public int compareTo(Id other) {
      return hex.compareTo(other.hex);
    }
  }

  /**
   * Locks those of the rows that exist. The time is the database's when the statement began, and
   * what it took on top, since it may have waited for a lock.
   */
  KeyRows(Transaction transaction, Collection<Id> ids) throws SQLException {
    this.transaction = transaction;
    long startNanos = System.nanoTime();
    List<Long> clock =
        transaction.query(
            new Sql(
                "SELECT id, state, "
                    + transaction.dialect().clock
                    + " FROM slidegate_keys WHERE id IN "
                    + Sql.rows(1, ids.size())
                    + " ORDER BY id FOR UPDATE",
                ids.stream().sorted().<Object>map(Id::bytes).toList()),
            row -> {
              stored.put(Id.of(row.getBytes(1)), row.getBytes(2));
              return row.getLong(3);
            });
    nowMicros =
        clock.isEmpty()
            ? transaction.micros()
            : clock.get(0) + (System.nanoTime() - startNanos) / 1000;
  }

  long nowMicros() {
    return nowMicros;
  }

  /** Empty if there is no such row. */
  byte[] bytes(Id id) {
    return stored.getOrDefault(id, new byte[0]);
  }

  /** Null if the row cannot be read. */
  @Nullable KeyState state(Id id) {
    try {
      return KeyState.read(bytes(id));
    } catch (IOException | RuntimeException unreadable) {
      return null;
    }
  }

  void put(Id id, KeyState state, long leastLifeMicros) {
    byte[] bytes = state.write();
    put(id, bytes, Math.max(nowMicros + leastLifeMicros, state.expiresNanos() / 1000));
  }

  /** The expiry is rounded up, so that most updates leave its index alone. */
  void put(Id id, byte[] bytes, long expiresMicros) {
    long grain = expiresMicros - nowMicros > DAY_MICROS ? DAY_MICROS : MINUTE_MICROS;
    changed.put(id, List.of(id.bytes(), bytes, (expiresMicros / grain + 1) * grain));
  }

  boolean isChanged() {
    return !changed.isEmpty();
  }

  void write() {
    List<List<Object>> known = new ArrayList<>();
    List<Object> added = new ArrayList<>();
    changed.forEach(
        (id, row) -> {
          if (stored.containsKey(id)) {
            known.add(row);
          } else {
            added.addAll(row);
          }
        });
    if (!added.isEmpty()) {
      transaction.write(
          new Sql(
              "INSERT INTO slidegate_keys (id, state, expires) VALUES "
                  + Sql.rows(added.size() / 3, 3),
              added));
    }
    if (!known.isEmpty()) {
      transaction.write(transaction.dialect().upsert("slidegate_keys", KEY, OTHERS, false, known));
    }
  }
}
