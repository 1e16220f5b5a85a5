package dev.slidegate.autoconfigure;

import dev.slidegate.internal.http.HttpSettings;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Whether the web server applies forwarding headers itself. It then replaces the peer's address
 * before any filter runs, so Slidegate can be no more careful about whom to believe than it was.
 */
final class ServerForwarding {
  private static final Log LOG = LogFactory.getLog(ServerForwarding.class);
  private static final List<String> STRATEGIES =
      List.of("server.request.header.forwarded.strategy", "server.forward-headers-strategy");

  private final boolean active;

  private final HttpSettings settings;
  private final Supplier<String> server;

  ServerForwarding(Environment environment, HttpSettings settings, Supplier<String> server) {
    this.active = header(environment) != null;
    this.settings = settings;
    this.server = server;
  }

  /** The header that the server applies, if it does. */
  static @Nullable String header(Environment environment) {
    String named = environment.getProperty("server.tomcat.remoteip.remote-ip-header", "");
    if (!named.isBlank()) {
      return named.strip();
    }
    CloudPlatform platform = CloudPlatform.getActive(environment);
    boolean chosen =
        STRATEGIES.stream()
            .map(environment::getProperty)
            .filter(Objects::nonNull)
            .map(strategy -> Names.canonical(strategy).matches("native|webserver"))
            .findFirst()
            .orElse(platform != null && platform.isUsingForwardHeaders());
    return chosen
            || StringUtils.hasText(
                environment.getProperty("server.tomcat.remoteip.protocol-header"))
        ? "X-Forwarded-For"
        : null;
  }

  /** Tomcat has a list of proxies of its own. Other servers believe every client. */
  void check(Rules rules) {
    boolean matters =
        rules.usesAddresses()
            || !settings.trustedProxies().isEmpty()
            || !settings.exemptIps().isEmpty();
    if (!active || !matters || !rules.registry().catalogue().isEnabled()) {
      return;
    }
    String remedy =
        "Set "
            + STRATEGIES.get(0)
            + " (on Boot 3.5 to 4.1, "
            + STRATEGIES.get(1)
            + ") to framework, and list your proxies in slidegate.http.trusted-proxies.";
    String name = server.get();
    if (name.contains("Tomcat")) {
      LOG.warn(
          "Tomcat applies X-Forwarded-For before Slidegate sees a request, and believes every peer in"
              + " server.tomcat.remoteip.internal-proxies, by default all private addresses. A client"
              + " in those ranges can choose its own address. Narrow that list, or: "
              + remedy);
    } else {
      throw new SettingException(
          name
              + " applies forwarding headers from any client before Slidegate sees a request, so anyone could choose the address that is limited",
          remedy);
    }
  }
}
