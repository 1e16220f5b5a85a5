package dev.slidegate.internal.store;

/** How an admitted call goes on, which tells a store what to keep for it. */
public enum CallKind {
  /**
   * It ends at once, so it needs a free place and holds none. Its permits return only if another
   * policy refuses it.
   */
  INSTANT,
  /** It holds a place until it ends, and may then give permits back. */
  OPEN,
  /** It is open and its cost is an estimate, so even a cost of 0 needs room for one permit. */
  ESTIMATED;

  /** The permits that must be free for a call of this cost to pass. */
  public long needed(long cost) {
    return this == ESTIMATED ? Math.max(1, cost) : cost;
  }
}
