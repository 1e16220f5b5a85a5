package dev.slidegate.internal.store;

/** How a policy decides while Redis cannot. */
public enum OnStoreFailure {
  /** Each instance enforces the limit by itself. */
  LOCAL,
  ALLOW,
  DENY
}
