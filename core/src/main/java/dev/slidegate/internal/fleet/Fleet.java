package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.RoundTrip;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.time.Daemons;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * The instances that share one store, as this one sees them: it makes each policy's store there.
 */
public final class Fleet implements AutoCloseable {
  private final Connection connection;
  private final StoreClock clock;
  private final SharedState state;
  private final List<FleetStore> stores = new CopyOnWriteArrayList<>();
  private final ScheduledExecutorService thread;
  private final RoundTrip.Destination<FleetStore.Pending> destination = this::send;

  /** Closing it closes the state, and leaves the connection open. */
  public Fleet(Connection connection, StoreClock clock, SharedState state) {
    this.connection = connection;
    this.clock = clock;
    this.state = state;
    this.thread =
        new ScheduledThreadPoolExecutor(
            1,
            Daemons.named(Names.of(connection.backend().kind()) + "-upkeep"),
            new ThreadPoolExecutor.DiscardPolicy());
  }

  /** Reads the shared tables, or finds that it cannot yet and goes on trying in the background. */
  public static Fleet join(Connection connection, StoreClock clock, TimeSource time) {
    return new Fleet(connection, clock, new FleetState(connection, clock, time));
  }

  public Store store(Limit configured, Storage storage, MemoryStore local, StoreCounts counts) {
    FleetStore store = new FleetStore(this, configured, storage, local, counts);
    stores.add(store);
    return store;
  }

  /** Takes the policy's {@link #store}. */
  public Accounts accounts(String policy, Storage storage, Store store) {
    Ledger ledger =
        Objects.requireNonNull(
            connection.backend().ledger(), "This store keeps no credits and no history");
    if (storage.historyDays() > 0) {
      ledger.keep(policy, storage.historyDays());
    }
    return new Accounts(this, ledger, policy, (FleetStore) store);
  }

  public SharedState state() {
    return state;
  }

  Connection connection() {
    return connection;
  }

  StoreClock clock() {
    return clock;
  }

  /** For background work that does not block. */
  ScheduledExecutorService thread() {
    return thread;
  }

  RoundTrip.Destination<FleetStore.Pending> destination() {
    return destination;
  }

  /**
   * On one server a call's binding requests are taken together or not at all. Elsewhere they go
   * side by side, and any may have to be given back.
   */
  private void send(List<FleetStore.Pending> calls, boolean alone) {
    boolean oneServer = connection.isOneServer();
    List<Request> together = new ArrayList<>(calls.size());
    for (FleetStore.Pending call : calls) {
      boolean joins = calls.size() == 1 || (oneServer && call.request().binding());
      Request request = call.store().prepare(call, !(joins && alone));
      if (joins) {
        together.add(request);
      } else {
        connection.submit(List.of(request));
      }
    }
    if (!together.isEmpty()) {
      connection.submit(together);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
    stores.forEach(FleetStore::close);
    state.close();
  }
}
