package dev.slidegate.internal.store;

/**
 * Where a policy's windows are kept.
 *
 * @param maxKeys the most that this instance holds, if {@code max-memory} allows so many
 * @param prefetch the most permits that an instance takes in advance for one key
 * @param credits whether keys have a prepaid balance
 * @param historyDays for how long usage is kept by day, or 0
 */
public record Storage(
    StoreKind kind,
    int maxKeys,
    OnStoreFailure onFailure,
    int prefetch,
    boolean credits,
    int historyDays) {
  public Storage(StoreKind kind, int maxKeys, OnStoreFailure onFailure, int prefetch) {
    this(kind, maxKeys, onFailure, prefetch, false, 0);
  }

  public boolean isBilled() {
    return credits || historyDays > 0;
  }

  public static Storage of(StoreKind kind) {
    return new Storage(kind, Integer.MAX_VALUE, OnStoreFailure.SHARE, 0);
  }
}
