package dev.slidegate.internal.call;

import org.jspecify.annotations.Nullable;

/** The exchange that an adapter has bound to this thread, or else the web stack's request. */
public final class CurrentExchange {
  @SuppressWarnings("ThreadLocalUsage") // One for each application, and always removed.
  private final ThreadLocal<Exchange> bound = new ThreadLocal<>();

  private final Exchange.Finder web;

  public CurrentExchange(Exchange.Finder web) {
    this.web = web;
  }

  /** Returns what was bound before, which the adapter binds again when it is done. */
  public @Nullable Exchange bind(@Nullable Exchange exchange) {
    Exchange before = bound.get();
    if (exchange == null) {
      bound.remove();
    } else {
      bound.set(exchange);
    }
    return before;
  }

  public @Nullable Exchange bound() {
    return bound.get();
  }

  public @Nullable Exchange current() {
    Exchange exchange = bound.get();
    return exchange != null ? exchange : web.current();
  }

  public boolean usesReactorContext() {
    return web.usesReactorContext();
  }
}
