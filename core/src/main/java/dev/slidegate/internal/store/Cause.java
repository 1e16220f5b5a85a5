package dev.slidegate.internal.store;

import dev.slidegate.Reason;

/** Why a call was refused, in the detail that meters and the endpoint show. */
public enum Cause {
  LIMIT(Reason.LIMIT),
  COST(Reason.COST),
  QUEUE(Reason.QUEUE),
  STORE(Reason.STORE),
  PAUSED(Reason.LIMIT),
  BANNED(Reason.LIMIT),
  CONCURRENT(Reason.QUEUE),
  /** Only counted. The refusal itself is one by a rate or for a place. */
  SHARE(Reason.LIMIT);

  private final Reason reason;

  Cause(Reason reason) {
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
