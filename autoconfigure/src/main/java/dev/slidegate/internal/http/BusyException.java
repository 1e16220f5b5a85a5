package dev.slidegate.internal.http;

import java.util.concurrent.RejectedExecutionException;

/** The application has no thread left for a request, and no room for it to wait for one. */
public final class BusyException extends RejectedExecutionException {
  private static final long serialVersionUID = 1L;

  public BusyException() {
    super("All threads for handlers that return a plain value are taken");
  }
}
