package dev.slidegate.internal.table;

import java.util.concurrent.CompletableFuture;

/**
 * Rows that hold on every instance. A write never blocks. It shows in this instance's copy before
 * it completes, and fails with a {@code StoreWriteException} if the store did not confirm it.
 */
public interface SharedTable {
  int MAX_ROWS = 10_000;

  /** What became of a row. */
  enum Put {
    WRITTEN,
    /** The row that is there ends no sooner, and stays. */
    OUTLASTED,
    /** There is no room, and no replaceable row to make some. */
    FULL
  }

  TableCopy copy();

  /**
   * Completes once every copy has all that is stored now. It fails like a write that was not done.
   */
  default CompletableFuture<?> refresh() {
    return SharedState.FRESH;
  }

  /**
   * Writes a row. In a full table it takes the place of the replaceable row that ends soonest.
   *
   * @param onlyIfLonger whether to leave a row of this id that ends no sooner
   */
  CompletableFuture<Put> put(Row row, boolean onlyIfLonger);

  /** Completes with whether there was such a row. */
  CompletableFuture<Boolean> remove(String id);

  /** Removes a row that never ends, unless another has taken its place. */
  CompletableFuture<?> removeIfUnchanged(Row row);

  CompletableFuture<?> clear();

  /** Runs a task once the copy is first complete, which may be now. */
  void whenLoaded(Runnable task);
}
