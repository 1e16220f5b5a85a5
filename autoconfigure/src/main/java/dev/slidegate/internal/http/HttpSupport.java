package dev.slidegate.internal.http;

import org.jspecify.annotations.Nullable;

/** What all of an application's incoming requests share, on either web stack. */
public final class HttpSupport {
  final ClientAddresses addresses;
  final LimitHeaders headers;

  /**
   * Creates the shared parts.
   *
   * @param serverHeader the forwarding header that the server applies itself, if it does
   */
  public HttpSupport(HttpSettings settings, @Nullable String serverHeader) {
    this.addresses = new ClientAddresses(settings, serverHeader);
    this.headers = new LimitHeaders(settings.headers());
  }
}
