package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.StoreWriteException;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/*
 * The one way to change a policy. Its settings are the configured ones, then the fleet's change,
 * then this instance's. Each change makes a new snapshot, and keeps the counts.
 *
 * A fleet change is stored with the value that its author had configured. An instance that starts,
 * or is refreshed, with another value removes it. So a deploy wins, and a rollback revives nothing.
 */
public final class LiveSettings {
  private static final System.Logger LOG = System.getLogger(LiveSettings.class.getName());
  private static final String LIMIT = "limit";
  private static final String MODE = "mode";

  private final SharedTable fleet;
  private final Consumer<PolicySettings> onChange;
  private volatile PolicySettings configured;
  private volatile Change onInstance = Change.NONE;
  private volatile Change onFleet = Change.NONE;

  /** Fleet changes that this instance has outdated, and ignores until they are gone. */
  private final Set<Row> outdated = ConcurrentHashMap.newKeySet();

  private volatile boolean loaded;

  /** What replaces the limit and the mode. Null leaves that one alone. */
  public record Change(@Nullable Limit limit, @Nullable Mode mode) {
    public static final Change NONE = new Change(null, null);

    public Change withLimit(@Nullable Limit other) {
      return new Change(other, mode);
    }

    public Change withMode(@Nullable Mode other) {
      return new Change(limit, other);
    }

    PolicySettings over(PolicySettings settings) {
      return settings.with(
          limit != null ? limit : settings.limit(), mode != null ? mode : settings.mode());
    }
  }

  LiveSettings(PolicySettings configured, SharedTable fleet, Consumer<PolicySettings> onChange) {
    this.configured = configured;
    this.fleet = fleet;
    this.onChange = onChange;
  }

  void start() {
    fleet
        .copy()
        .listen(
            field -> {
              outdated.removeIf(change -> !change.equals(fleet.copy().find(change.id())));
              apply();
            });
    fleet.whenLoaded(
        () -> {
          endIfOutdated(LIMIT);
          endIfOutdated(MODE);
          loaded = true;
          apply();
        });
  }

  public PolicySettings configured() {
    return configured;
  }

  public Change onInstance() {
    return onInstance;
  }

  public Change onFleet() {
    return onFleet;
  }

  /** The settings of an instance that has no change of its own. */
  public PolicySettings withoutOwnChange() {
    return onFleet.over(configured);
  }

  /** Changes this instance, until it restarts. */
  public synchronized void changeInstance(UnaryOperator<Change> change) {
    onInstance = change.apply(onInstance);
    apply();
  }

  /**
   * Changes every instance, and blocks until that is stored.
   *
   * @throws IllegalStateException if the store did not confirm it
   */
  public void changeFleet(UnaryOperator<Change> change, @Nullable String by) {
    // Tried on two starting points, so that a field which the change leaves alone is not written.
    Change fromNone = change.apply(Change.NONE);
    Change fromSet = change.apply(new Change(configured.limit(), configured.mode()));
    List<Runnable> writes = new ArrayList<>();
    if (Objects.equals(fromNone.limit, fromSet.limit)) {
      writes.add(() -> write(LIMIT, Objects.toString(fromNone.limit, null), by));
    }
    if (fromNone.mode == fromSet.mode) {
      writes.add(() -> write(MODE, Objects.toString(fromNone.mode, null), by));
    }
    StoreWriteException.inSteps(writes);
  }

  private void write(String field, @Nullable String value, @Nullable String by) {
    if (value == null) {
      StoreWriteException.confirmed(fleet.remove(field));
    } else {
      StoreWriteException.confirmed(
          fleet.put(
              new Row(field, value, Row.FOREVER, false, field, configuredValue(field), by), false));
    }
  }

  /** Takes the limit, the tiers and the mode of a refreshed configuration. */
  void reconfigure(PolicySettings refreshed) {
    PolicySettings before = configured;
    configured = before.with(refreshed.limit(), refreshed.mode()).with(refreshed.tiers());
    if (!refreshed.limit().equals(before.limit())) {
      endIfOutdated(LIMIT);
    }
    if (refreshed.mode() != before.mode()) {
      endIfOutdated(MODE);
    }
    apply();
  }

  private void endIfOutdated(String field) {
    Row change = fleet.copy().find(field);
    if (change != null && !configuredValue(field).equals(change.note())) {
      LOG.log(
          System.Logger.Level.INFO,
          "Policy %s has a newly configured %s, which ends the fleet change to %s."
              .formatted(configured.name(), field, SettingException.quote(change.value())));
      outdated.add(change);
      sweep();
    }
  }

  /** Goes on removing outdated changes, which an outage may have put off. */
  void sweep() {
    for (Row change : outdated) {
      var unused = fleet.removeIfUnchanged(change);
    }
  }

  private String configuredValue(String field) {
    return field.equals(LIMIT) ? configured.limit().toString() : configured.mode().name();
  }

  private synchronized void apply() {
    onFleet =
        new Change(
            fleetValue(LIMIT, text -> configured.algorithm().limit(configured.name(), text)),
            fleetValue(MODE, Mode::valueOf));
    onChange.accept(onInstance.over(onFleet.over(configured)));
  }

  private <T> @Nullable T fleetValue(String field, Function<String, T> parser) {
    Row change = fleet.copy().find(field);
    try {
      return change == null || !loaded || outdated.contains(change)
          ? null
          : parser.apply(change.value());
    } catch (IllegalArgumentException e) { // As when an instance with another algorithm wrote it.
      LOG.log(
          System.Logger.Level.WARNING,
          "Policy " + configured.name() + " ignores a fleet change: " + e.getMessage());
      return null;
    }
  }
}
