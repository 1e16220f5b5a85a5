package dev.slidegate.internal.store;

/** How a policy decides while its shared store cannot. */
public enum OnStoreFailure {
  /** Each instance enforces its part of the limit. */
  SHARE,
  /** Each instance enforces the whole limit by itself. */
  LOCAL,
  ALLOW,
  DENY
}
