package dev.slidegate.internal.store;

/**
 * Where a policy's windows are kept.
 *
 * @param maxKeys the most that this instance holds, if {@code max-memory} allows so many
 * @param prefetch the most permits that an instance takes in advance for one key
 */
public record Storage(StoreKind kind, int maxKeys, OnStoreFailure onFailure, int prefetch) {
  public static Storage of(StoreKind kind) {
    return new Storage(kind, Integer.MAX_VALUE, OnStoreFailure.SHARE, 0);
  }
}
