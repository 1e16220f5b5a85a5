package dev.slidegate.internal.fleet;

import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.table.TableCopy;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One of a policy's tables in a shared store. A write reaches this instance's copy as it reaches
 * the others': through the log. The copies are refreshed before it too, so that it is not sent to a
 * store that is frozen, nor undone by the repair of one that has come back empty.
 */
record FleetTable(
    Supplier<String> name,
    int maxRows,
    TableCopy copy,
    StoredRows store,
    TableCopies copies,
    Poller poller)
    implements SharedTable {

  @Override
  public CompletableFuture<Put> put(Row row, boolean onlyIfLonger) {
    return put(row, onlyIfLonger, null);
  }

  @Override
  public CompletableFuture<Put> putIfUnchanged(Row row, Row unchanged) {
    return put(row, false, unchanged);
  }

  private CompletableFuture<Put> put(Row row, boolean onlyIfLonger, @Nullable Row unchanged) {
    return write(
        () -> store.put(new Rows.Write(name.get(), row, onlyIfLonger, maxRows, unchanged)),
        put -> {
          if (put == Put.WRITTEN) {
            copy.put(row);
          }
        });
  }

  @Override
  public CompletableFuture<Boolean> remove(String id) {
    return write(() -> store.remove(name.get(), id, null), removed -> copy.remove(id));
  }

  @Override
  public CompletableFuture<Boolean> removeIfUnchanged(Row row) {
    return write(() -> store.remove(name.get(), row.id(), row), removed -> copy.remove(row));
  }

  @Override
  public CompletableFuture<?> clear() {
    return write(() -> store.clear(name.get()), cleared -> copy.replaceAll(Map.of()));
  }

  @Override
  public CompletableFuture<?> refresh() {
    return poller
        .refresh()
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    store.connection().unconfirmed(new NotAppliedException(failure))));
  }

  @Override
  public void whenLoaded(Runnable task) {
    var unused = copies.loaded.thenRun(task);
  }

  /**
   * If the log cannot be read afterwards, the write is done all the same, and is copied directly.
   */
  private <T> CompletableFuture<T> write(
      Supplier<CompletableFuture<T>> write, Consumer<T> copyDirectly) {
    return refresh()
        .thenCompose(
            fresh ->
                write
                    .get()
                    .exceptionallyCompose(
                        failure ->
                            CompletableFuture.failedFuture(
                                store.connection().unconfirmed(failure))))
        .thenCompose(
            result ->
                poller
                    .refresh()
                    .handle(
                        (fresh, failure) -> {
                          if (failure != null) {
                            copyDirectly.accept(result);
                          }
                          return result;
                        }));
  }
}
