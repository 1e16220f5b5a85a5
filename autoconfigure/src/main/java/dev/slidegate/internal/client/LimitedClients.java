package dev.slidegate.internal.client;

import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/**
 * Decides whether clients get the limits at all. With no policy that has hosts, none is touched.
 */
public final class LimitedClients {
  private final boolean needed;
  private final Supplier<OutboundLimits> limits;

  /**
   * Creates the installer.
   *
   * @param limits asked for at the first request, since a store may itself depend on a client
   */
  public LimitedClients(boolean needed, Supplier<OutboundLimits> limits) {
    this.needed = needed;
    this.limits = SingletonSupplier.of(limits);
  }

  boolean areNeeded() {
    return needed;
  }

  void install(ClientKind kind, Object builder) {
    if (needed) {
      kind.install(limits, builder);
    }
  }
}
