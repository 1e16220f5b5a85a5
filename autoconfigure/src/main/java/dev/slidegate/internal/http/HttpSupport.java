package dev.slidegate.internal.http;

import dev.slidegate.internal.rule.Rules;
import org.jspecify.annotations.Nullable;

/** What all of an application's incoming requests share, on either web stack. */
public final class HttpSupport {
  final ClientAddresses addresses;
  final LimitHeaders headers;
  private final HttpSettings settings;
  private final Refusals refusals;

  /**
   * Creates the shared parts.
   *
   * @param serverHeader the forwarding header that the server applies itself, if it does
   */
  public HttpSupport(HttpSettings settings, @Nullable String serverHeader, Rules rules) {
    this.settings = settings;
    this.addresses = new ClientAddresses(settings, serverHeader);
    this.headers =
        new LimitHeaders(settings.headers(), policy -> rules.definition(policy).outbound() == null);
    this.refusals = new Refusals(rules, headers);
  }

  public HttpSettings settings() {
    return settings;
  }

  public Refusals refusals() {
    return refusals;
  }
}
