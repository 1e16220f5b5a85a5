package dev.slidegate.internal.redis.link;

/** How keys are spread over servers, which settles what one script call may name. */
enum Layout {
  /** One server has all keys. */
  SINGLE,
  /** A call's keys must share a slot: a cluster, or a sharded service behind one address. */
  SLOTS,
  /** A proxy sends a call to its first key's server, and does not look at the other keys. */
  PROXY
}
