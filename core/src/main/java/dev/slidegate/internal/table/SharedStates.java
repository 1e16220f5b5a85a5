package dev.slidegate.internal.table;

import dev.slidegate.TimeSource;

/** Gives the state that the policies on a remote store share with other instances. */
@FunctionalInterface
public interface SharedStates {
  /** The state that a policy takes part in. Its ends are read on this clock. */
  SharedState on(TimeSource time);
}
