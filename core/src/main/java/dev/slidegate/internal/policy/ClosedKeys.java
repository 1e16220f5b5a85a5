package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.table.LocalState;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One policy's pauses and bans. An operator's writes block, and throw if the store does not confirm
 * them. What Slidegate closes by itself holds here at once, and is shared as soon as that works.
 */
public final class ClosedKeys {
  private final String policy;
  private final SharedState state;
  private final SharedTable table;
  private final SharedTable unconfirmed;
  private final TimeSource time;

  public ClosedKeys(String policy, SharedState state, TimeSource time) {
    this.policy = policy;
    this.state = state;
    this.table = state.table(policy, "closed");
    this.unconfirmed = LocalState.newTable(time);
    this.time = time;
  }

  /** Starts to follow the table. */
  public void start(Runnable onChange) {
    table.copy().listen(id -> onChange.run());
    unconfirmed.copy().listen(id -> onChange.run());
  }

  public static Cause causeOf(Row closure) {
    return closure.replaceable() ? Cause.BANNED : Cause.PAUSED;
  }

  public boolean isEmpty() {
    // A closure moves from the first to the second, so it is missed in neither.
    return unconfirmed.copy().isEmpty() && table.copy().isEmpty();
  }

  /** The key's pause or ban, or null if it is open. */
  public @Nullable Row find(String key) {
    if (isEmpty()) {
      return null;
    }
    String id = state.id(key);
    Row own = unconfirmed.copy().find(id);
    Row shared = table.copy().find(id);
    return own == null || (shared != null && shared.untilNanos() >= own.untilNanos())
        ? shared
        : own;
  }

  /**
   * Closes a key, unless it is closed for longer already. Says whether this changed its end.
   *
   * @throws SettingException if there is no room for another closed key
   */
  public boolean pause(LabelledKey key, long durationNanos, AuditNote audit) {
    SharedTable.Put put =
        SharedTable.confirmed(table.put(row(key, Cause.PAUSED, durationNanos, audit), true));
    if (put == SharedTable.Put.FULL) {
      throw new SettingException(
          "Policy " + policy + " already has " + SharedTable.MAX_ROWS + " paused keys",
          "Resume some, or give these keys a limit of 0 through limit-from.");
    }
    return put == SharedTable.Put.WRITTEN;
  }

  /** Closes a key without blocking or failing. Says whether that made it closed for longer. */
  public boolean closeNow(LabelledKey key, Cause cause, long durationNanos) {
    Row row = row(key, cause, durationNanos, AuditNote.NONE);
    Row before = find(key.key());
    boolean longer =
        (before == null || before.untilNanos() < row.untilNanos())
            && unconfirmed.put(row, true).join() == SharedTable.Put.WRITTEN;
    if (longer) {
      share(row);
    }
    return longer;
  }

  private void share(Row row) {
    var unused =
        table
            .put(row, true)
            .thenAccept(
                put -> {
                  if (put != SharedTable.Put.FULL) {
                    unconfirmed.copy().remove(row);
                  }
                });
  }

  private Row row(LabelledKey key, Cause cause, long durationNanos, AuditNote audit) {
    return new Row(
        state.id(key.key()),
        Names.of(cause),
        time.nanos() + durationNanos,
        cause == Cause.BANNED,
        key.label(),
        audit.note(),
        audit.by());
  }

  /** Lifts a pause or a ban, and says whether there was one. */
  public boolean resume(String key) {
    String id = state.id(key);
    boolean shared = SharedTable.confirmed(table.remove(id));
    return unconfirmed.copy().remove(id) || shared;
  }

  public void clear() {
    unconfirmed.copy().replaceAll(Map.of());
    SharedTable.confirmed(table.clear());
  }

  /** Each has its cause as its value. */
  public List<Row> rows() {
    Map<String, Row> all = new LinkedHashMap<>();
    Stream.concat(table.copy().rows().stream(), unconfirmed.copy().rows().stream())
        .forEach(
            row ->
                all.merge(
                    row.id(),
                    row,
                    BinaryOperator.maxBy(Comparator.comparingLong(Row::untilNanos))));
    return List.copyOf(all.values());
  }

  public void sweep() {
    table.copy().sweep();
    unconfirmed.copy().rows().forEach(this::share);
  }
}
