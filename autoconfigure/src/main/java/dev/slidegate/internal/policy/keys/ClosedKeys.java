package dev.slidegate.internal.policy.keys;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.shared.Item;
import dev.slidegate.internal.shared.LocalState;
import dev.slidegate.internal.shared.SharedState;
import dev.slidegate.internal.shared.SharedTable;
import dev.slidegate.internal.store.Cause;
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

  public static Cause causeOf(Item closure) {
    return closure.replaceable() ? Cause.BANNED : Cause.PAUSED;
  }

  public boolean isEmpty() {
    // A closure moves from the first to the second, so it is missed in neither.
    return unconfirmed.copy().isEmpty() && table.copy().isEmpty();
  }

  /** The key's pause or ban, or null if it is open. */
  public @Nullable Item find(String key) {
    if (isEmpty()) {
      return null;
    }
    String id = state.id(key);
    Item own = unconfirmed.copy().find(id);
    Item shared = table.copy().find(id);
    return own == null || (shared != null && shared.untilNanos() >= own.untilNanos())
        ? shared
        : own;
  }

  /**
   * Closes a key, unless it is closed for longer already. Says whether this changed its end.
   *
   * @throws SettingException if there is no room for another closed key
   */
  public boolean pause(LabelledKey key, long durationNanos, Remark remark) {
    SharedTable.Put put =
        SharedTable.confirmed(table.put(item(key, Cause.PAUSED, durationNanos, remark), true));
    if (put == SharedTable.Put.FULL) {
      throw new SettingException(
          "Policy " + policy + " already has " + SharedTable.MAX_ITEMS + " paused keys",
          "Resume some, or give these keys a limit of 0 through limit-from.");
    }
    return put == SharedTable.Put.WRITTEN;
  }

  /** Closes a key without blocking or failing. Says whether that made it closed for longer. */
  public boolean closeNow(LabelledKey key, Cause cause, long durationNanos) {
    Item item = item(key, cause, durationNanos, Remark.NONE);
    Item before = find(key.key());
    boolean longer =
        (before == null || before.untilNanos() < item.untilNanos())
            && unconfirmed.put(item, true).join() == SharedTable.Put.WRITTEN;
    if (longer) {
      share(item);
    }
    return longer;
  }

  private void share(Item item) {
    var unused =
        table
            .put(item, true)
            .thenAccept(
                put -> {
                  if (put != SharedTable.Put.FULL) {
                    unconfirmed.copy().remove(item);
                  }
                });
  }

  private Item item(LabelledKey key, Cause cause, long durationNanos, Remark remark) {
    return new Item(
        state.id(key.key()),
        Names.of(cause),
        time.nanos() + durationNanos,
        cause == Cause.BANNED,
        key.label(),
        remark.note(),
        remark.by());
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
  public List<Item> items() {
    Map<String, Item> all = new LinkedHashMap<>();
    Stream.concat(table.copy().items().stream(), unconfirmed.copy().items().stream())
        .forEach(
            item ->
                all.merge(
                    item.id(),
                    item,
                    BinaryOperator.maxBy(Comparator.comparingLong(Item::untilNanos))));
    return List.copyOf(all.values());
  }

  public void sweep() {
    table.copy().sweep();
    unconfirmed.copy().items().forEach(this::share);
  }
}
