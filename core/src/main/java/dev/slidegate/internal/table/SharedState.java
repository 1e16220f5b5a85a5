package dev.slidegate.internal.table;

import dev.slidegate.internal.budget.MemoryAccount;

/** Small tables that every instance holds a copy of, and things that happen once in the fleet. */
public interface SharedState {
  /** One of a policy's tables. The same names give the same table. */
  SharedTable table(String policy, String name);

  /** The events that a policy has sent. */
  Notices notices(String policy, MemoryAccount memory);

  /** Text of bounded length by which tables know a key. */
  String id(String key);

  /** Text that the store takes for the key with this id. */
  String keyOf(String id);

  /** The secret under which keys are labelled. */
  byte[] labelSecret();

  /** Whether other instances see any of this. */
  boolean isFleetWide();
}
