package dev.slidegate.internal.store;

/** What this instance holds for one policy. Nothing here has a say in a decision. */
public interface StoreStatistics {
  /** A recent count, which is quick to get at any size. */
  KeyStatistics snapshot();

  /** How many keys are held now, those that expired since the last sweep included. */
  long keys();

  /** The policy's {@code max-keys}, or an estimate of how many it could hold now. */
  long maxKeys();

  /** How many decisions were made in an overflow window. */
  long overflows();
}
