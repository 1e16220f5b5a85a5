package dev.slidegate.internal.registry;

/** Where a policy's windows are kept. */
public enum StoreKind {
  MEMORY,
  REDIS
}
