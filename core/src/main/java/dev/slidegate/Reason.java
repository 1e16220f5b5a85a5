package dev.slidegate;

/**
 * Why a call was refused. These are all: a later release adds none, so a switch needs no default.
 */
public enum Reason {
  /** The key has used up its limit for now, or is paused or banned. */
  LIMIT,
  /** The call costs more than the limit ever holds, so trying again cannot help. */
  COST,
  /**
   * Earlier callers are waiting for this key, there is no place left to wait, or too many of its
   * calls are in flight.
   */
  QUEUE,
  /** The store failed, and the policy says {@code on-store-failure: deny}. */
  STORE
}
