package dev.slidegate.internal.registry;

/** What a policy does with its verdicts. */
public enum Mode {
  ENFORCE,
  /** Counts what it would refuse, and lets everything through at once. */
  SHADOW,
  OFF
}
