package dev.slidegate.internal.store;

/** Where a policy's windows are kept. */
public enum StoreKind {
  MEMORY,
  REDIS
}
