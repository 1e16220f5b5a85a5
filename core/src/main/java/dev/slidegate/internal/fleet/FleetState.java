package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.table.Publisher;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.table.TableCopy;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Daemons;
import dev.slidegate.internal.time.RecurringWarning;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The tables that an application's instances share through a store, and what they agree on there:
 * who is alive, the secret of labels, how each policy is spelt, and who tidies up. It knows keys by
 * their digests.
 */
final class FleetState implements SharedState {
  private static final String SECRET = "label-secret";
  private static final String NAME = "name/";
  private static final String TIDIED = "tidied";
  private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long ALIVE_NANOS = TimeUnit.SECONDS.toNanos(35);
  private static final long FAREWELL_MILLIS = 250;

  private final String instance = UUID.randomUUID().toString();
  private final Publishing publishing = new Publishing();
  private final StoredRows store;
  private final TableCopies copies;
  private final TableCopy general;
  private final Poller poller;
  private final ExecutorService tidying;
  private final RecurringWarning untidy = new RecurringWarning(FleetState.class, System::nanoTime);
  private final Map<List<String>, FleetTable> tables = new ConcurrentHashMap<>();

  /** By each policy's name here, its name in the store. */
  private final Map<String, String> storedNames = new ConcurrentHashMap<>();

  /**
   * The general rows that the store should have, with the value that this instance would give them.
   */
  private final Map<String, String> proposed = new ConcurrentHashMap<>();

  /** This instance's own until the store has given the fleet's. */
  private volatile byte[] labelSecret = new byte[32];

  private volatile int instances = 1;
  private volatile boolean left;
  private long heartbeatNanos;

  FleetState(Connection connection, StoreClock clock, TimeSource time) {
    this.store = new StoredRows(connection, clock, time);
    this.copies = new TableCopies(store);
    this.general = copies.of(TableCopies.GENERAL);
    this.poller = new Poller(connection, this::poll);
    this.tidying =
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Daemons.named(Names.of(connection.backend().kind()) + "-tidy"),
            new ThreadPoolExecutor.DiscardPolicy());
    new SecureRandom().nextBytes(labelSecret);
    proposed.put(SECRET, HexFormat.of().formatHex(labelSecret));
    proposed.put(TableCopies.EPOCH, UUID.randomUUID().toString());
    general.listen(this::adopt);
    poller.start();
  }

  private void poll() {
    long nowNanos = System.nanoTime();
    TableCopy alive = copies.of(TableCopies.INSTANCES);
    boolean beats =
        !left && (alive.find(instance) == null || nowNanos - heartbeatNanos >= HEARTBEAT_NANOS);
    Row own = new Row(instance, "", store.time().nanos() + ALIVE_NANOS, true, instance, null, null);
    List<Rows.Write> writes = new ArrayList<>(publishing.due(left));
    if (beats) {
      writes.add(0, new Rows.Write(TableCopies.INSTANCES, own, false, SharedTable.MAX_ROWS));
    }
    copies.catchUp(writes);
    publishing.caughtUp();
    heartbeatNanos = beats ? nowNanos : heartbeatNanos;
    instances = 1 + (int) alive.rows().stream().filter(row -> !row.id().equals(instance)).count();
    if (propose()) {
      copies.catchUp(List.of());
    }
    tidyIfDue();
  }

  /**
   * Says whether it wrote any row. A store that takes none, as when it is full, can still be read.
   */
  private boolean propose() {
    List<CompletableFuture<Boolean>> writes =
        proposed.entrySet().stream()
            .filter(row -> general.find(row.getKey()) == null)
            .limit(store.connection().bulk() / 8)
            .map(
                row ->
                    copies
                        .note(row.getKey(), row.getValue(), Row.FOREVER)
                        .handle((put, failure) -> failure == null))
            .toList();
    return writes.stream().map(CompletableFuture::join).toList().contains(true);
  }

  private void tidyIfDue() {
    Link link = store.connection().link();
    Duration every = link.tidyEvery();
    // A test's clock says nothing of what the store's own has let expire.
    if (every != null && general.find(TIDIED) == null && store.clock().given() == null) {
      var unused =
          copies
              .note(TIDIED, "", store.time().nanos() + every.toNanos())
              .thenRunAsync(
                  () -> {
                    try {
                      link.tidy();
                    } catch (RuntimeException e) {
                      if (store.connection().isAvailable() && !left) {
                        untidy.log(
                            "Could not delete expired counts from the shared store. Cause: "
                                + SettingException.quote(NotAppliedException.root(e))
                                + ".",
                            null);
                      }
                    }
                  },
                  tidying);
    }
  }

  private void adopt(String id) {
    Row row = general.find(id);
    if (row != null && id.equals(SECRET)) {
      labelSecret = HexFormat.of().parseHex(row.value());
    } else if (row != null && id.startsWith(NAME)) {
      String policy = proposed.get(id);
      if (policy != null && !row.value().equals(storedNames.put(policy, row.value()))) {
        tables.forEach(
            (names, table) -> {
              if (names.get(0).equals(policy)) {
                copies.follow(table.name().get(), table.copy());
              }
            });
      }
    }
  }

  @Override
  public SharedTable table(String policy, String name, int maxRows) {
    synchronized (copies) {
      String id = NAME + Names.canonical(policy);
      proposed.put(id, policy);
      storedNames.putIfAbsent(policy, policy);
      adopt(id);
      return tables.computeIfAbsent(
          List.of(policy, name),
          unused -> {
            FleetTable table =
                new FleetTable(
                    () -> name + "/" + storedName(policy),
                    maxRows,
                    new TableCopy(store.time()),
                    store,
                    copies,
                    poller);
            copies.follow(table.name().get(), table.copy());
            return table;
          });
    }
  }

  @Override
  public String storedName(String policy) {
    return storedNames.getOrDefault(policy, policy);
  }

  @Override
  public CompletableFuture<?> whenFresh() {
    return poller.whenFresh();
  }

  @Override
  public int instances() {
    return instances;
  }

  @Override
  public TableCopy published() {
    return copies.of(TableCopies.FIGURES);
  }

  @Override
  public void publish(Publisher publisher) {
    publishing.start(publisher);
  }

  @Override
  public void publishSoon() {
    publishing.soon();
  }

  @Override
  public void onLoss(Consumer<String> listener) {
    copies.lossListeners.add(listener);
  }

  @Override
  public String id(String key) {
    return KeyDigests.of(key);
  }

  @Override
  public String keyOf(String id) {
    return KeyDigests.standIn(id);
  }

  @Override
  public byte[] labelSecret() {
    return labelSecret;
  }

  @Override
  public boolean isFleetWide() {
    return true;
  }

  /**
   * The refresh lets a heartbeat under way arrive first, and an instance that lived only a moment
   * name its policies.
   */
  @Override
  public void leave() {
    if (!left) {
      left = true;
      publishing.soon();
      poller
          .refresh()
          .thenCompose(fresh -> store.remove(TableCopies.INSTANCES, instance, null))
          .exceptionally(failure -> false)
          .completeOnTimeout(false, FAREWELL_MILLIS, TimeUnit.MILLISECONDS)
          .join();
    }
  }

  @Override
  public void close() {
    leave();
    poller.close();
    tidying.shutdownNow();
  }
}
