package dev.slidegate.internal.policy;

/** What a policy does with its decisions. */
public enum Mode {
  ENFORCE,
  /** Counts what it would refuse, and lets everything through at once. */
  SHADOW,
  OFF
}
