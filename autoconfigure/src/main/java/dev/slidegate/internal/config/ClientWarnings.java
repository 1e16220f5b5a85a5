package dev.slidegate.internal.config;

import dev.slidegate.internal.client.ClientKind;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.Names;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.ClassUtils;

/** Warns of requests that a policy with {@code hosts} will not see. */
public final class ClientWarnings {
  private static final Log LOG = LogFactory.getLog(ClientWarnings.class);

  private ClientWarnings() {}

  public static void log(Rules rules, ApplicationContext context) {
    String policies =
        rules.outboundRoutes().stream()
            .map(routed -> routed.rule().policy())
            .filter(policy -> policy.settings().mode() != Mode.OFF)
            .map(Policy::name)
            .collect(Collectors.joining(", "));
    if (policies.isEmpty()) {
      return;
    }
    ClassLoader classes = context.getClassLoader();
    Predicate<String> present = name -> ClassUtils.isPresent(name, classes);
    List<ClientKind> kinds =
        Arrays.stream(ClientKind.values())
            .filter(
                kind ->
                    present.test("org.springframework.web.client.RestClient")
                        && kind.customizer(classes).isPresent())
            .toList();
    if (kinds.isEmpty() && !present.test("org.springframework.cloud.gateway.filter.GlobalFilter")) {
      LOG.warn(
          "Policy "
              + policies
              + " has hosts, but the application has none of Spring Boot's builders of HTTP clients."
              + " Add spring-boot-starter-restclient or -webclient (on Boot 3.5, spring-web), and inject the builder.");
    }
    for (Apache client : Apache.values()) {
      if (kinds.contains(client.kind) && client.isUsed(context.getEnvironment(), present)) {
        LOG.warn(
            "Apache HttpClient sends a request again by itself after a 429 or a 503. Policy "
                + policies
                + " then counts one request for two, and misses the first answer's pause. Set "
                + client.property
                + " (on Boot 3.5, "
                + client.propertyInBoot3
                + ") to jdk, or call disableAutomaticRetries() in a "
                + client.customizer
                + ".");
      }
    }
  }

  /** Apache's two clients, and when Boot takes each. */
  enum Apache {
    CLASSIC(
        ClientKind.REST_CLIENT,
        "spring.http.clients.imperative.factory",
        "spring.http.client.factory",
        "ClientHttpRequestFactoryBuilderCustomizer"),
    ASYNC(
        ClientKind.WEB_CLIENT,
        "spring.http.clients.reactive.connector",
        "spring.http.reactiveclient.connector",
        "ClientHttpConnectorBuilderCustomizer");

    private final ClientKind kind;
    private final String property;
    private final String propertyInBoot3;
    private final String customizer;

    Apache(ClientKind kind, String property, String propertyInBoot3, String customizer) {
      this.kind = kind;
      this.property = property;
      this.propertyInBoot3 = propertyInBoot3;
      this.customizer = customizer;
    }

    boolean isUsed(PropertyResolver properties, Predicate<String> present) {
      String chosen = properties.getProperty(property, properties.getProperty(propertyInBoot3, ""));
      if (!chosen.isBlank()) {
        return Names.canonical(chosen).equals("httpcomponents");
      }
      return present.test("org.apache.hc.client5.http.impl.classic.HttpClients")
          && (this == CLASSIC
              || (present.test("org.apache.hc.core5.reactive.ReactiveResponseConsumer")
                  && !present.test("reactor.netty.http.client.HttpClient")
                  && !present.test("org.eclipse.jetty.client.HttpClient")));
    }
  }
}
