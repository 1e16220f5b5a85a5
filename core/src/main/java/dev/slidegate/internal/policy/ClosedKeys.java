package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.StoreWriteException;
import dev.slidegate.internal.table.EventualTable;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One policy's pauses and bans. An operator's writes block, and throw if the store does not confirm
 * them. What Slidegate closes by itself holds here at once, and is shared as soon as that works.
 */
public final class ClosedKeys {
  static final String TABLE = "closed";

  private final String policy;
  private final SharedState state;
  private final EventualTable table;
  private final TimeSource time;

  public ClosedKeys(String policy, SharedState state, TimeSource time) {
    this.policy = policy;
    this.state = state;
    this.table =
        new EventualTable(
            state.table(policy, TABLE, SharedTable.MAX_ROWS), time, SharedTable.MAX_ROWS);
    this.time = time;
  }

  /** Starts to follow the table. */
  public void start(Runnable onChange) {
    table.start(onChange);
  }

  public static Cause causeOf(Row closure) {
    return closure.replaceable() ? Cause.BANNED : Cause.PAUSED;
  }

  public boolean isEmpty() {
    return table.isEmpty();
  }

  /** The key's pause or ban, or null if it is open. */
  public @Nullable Row find(String key) {
    return isEmpty() ? null : table.find(state.id(key));
  }

  /**
   * Closes a key, unless it is closed for longer already. Says whether this changed its end.
   *
   * @throws SettingException if there is no room for another closed key
   */
  public boolean pause(LabelledKey key, long durationNanos, AuditNote audit) {
    SharedTable.Put put =
        StoreWriteException.confirmed(
            table.shared().put(row(key, Cause.PAUSED, durationNanos, audit), true));
    if (put == SharedTable.Put.FULL) {
      throw new SettingException(
          "Policy " + policy + " already has " + SharedTable.MAX_ROWS + " paused keys",
          "Resume some, or give these keys a limit of 0 through limit-from.");
    }
    return put == SharedTable.Put.WRITTEN;
  }

  /** Closes a key without blocking or failing. Says whether that made it closed for longer. */
  public boolean closeNow(LabelledKey key, Cause cause, long durationNanos) {
    return table.putNow(row(key, cause, durationNanos, AuditNote.NONE));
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
    return table.remove(state.id(key));
  }

  public void clear() {
    table.clear();
  }

  /** Each has its cause as its value. */
  public List<Row> rows() {
    return table.rows();
  }

  public void sweep() {
    table.sweep();
  }
}
