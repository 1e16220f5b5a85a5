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
    /** The row that is there is not the expected one, and stays. */
    CHANGED,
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

  /** Writes a row only in place of one that {@linkplain Row#isLike is like} this, or of none. */
  CompletableFuture<Put> putIfUnchanged(Row row, Row unchanged);

  /** Completes with whether there was such a row. */
  CompletableFuture<Boolean> remove(String id);

  /** Removes a row unless another has taken its place, and completes with whether it did. */
  CompletableFuture<Boolean> removeIfUnchanged(Row row);

  CompletableFuture<?> clear();

  /** Runs a task once the copy is first complete, which may be now. */
  void whenLoaded(Runnable task);
}
