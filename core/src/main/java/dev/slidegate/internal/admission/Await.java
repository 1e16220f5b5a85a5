package dev.slidegate.internal.admission;

/** How a caller awaits its admission. */
public enum Await {
  /** It waits for no turn, and blocks only for a round trip. */
  NO_TURN,
  /** Its own thread blocks. */
  BLOCKING,
  /**
   * It holds no thread, and goes on in {@code slidegateExecutor} with its context. It is held up
   * only while too many calls are on their way to a shared store.
   */
  ASYNC,
  /** The same for an event loop, which is never held up. */
  EVENT_LOOP,
  /** It is never held up, and is answered on a thread that it must leave before it blocks. */
  CALLBACK
}
