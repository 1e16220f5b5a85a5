package dev.slidegate.internal.registry;

/** How a policy decides while Redis cannot. */
public enum OnStoreFailure {
  /** Each instance enforces the limit by itself. */
  LOCAL,
  ALLOW,
  DENY
}
