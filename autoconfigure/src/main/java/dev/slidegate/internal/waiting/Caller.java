package dev.slidegate.internal.waiting;

/** Who makes a call, which decides what its waiting ties up. */
public enum Caller {
  /** Code outside a request. */
  CODE(512),
  /** A request on the servlet stack, for which the server keeps its buffers. */
  SERVLET_REQUEST(128 * 1024),
  /** A request on an event loop, which nothing may block. */
  REACTIVE_REQUEST(8 * 1024);

  /** About how much heap one such waiter keeps alive. */
  final int waitingBytes;

  Caller(int waitingBytes) {
    this.waitingBytes = waitingBytes;
  }
}
