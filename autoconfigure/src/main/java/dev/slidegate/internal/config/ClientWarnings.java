package dev.slidegate.internal.config;

import dev.slidegate.internal.client.ClientKind;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Warns of requests that a policy with {@code hosts} will not see. */
public final class ClientWarnings {
  private static final Log LOG = LogFactory.getLog(ClientWarnings.class);
  private static final List<String> FACTORY_PROPERTIES =
      List.of("spring.http.clients.imperative.factory", "spring.http.client.factory");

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
    if (Arrays.stream(ClientKind.values()).allMatch(kind -> kind.customizer(classes).isEmpty())
        || !ClassUtils.isPresent("org.springframework.web.client.RestClient", classes)) {
      LOG.warn(
          "Policy "
              + policies
              + " has hosts, but the application has none of Spring Boot's builders of HTTP clients."
              + " Add spring-boot-starter-restclient or -webclient (on Boot 3.5, spring-web), and inject the builder.");
    } else if (ClientKind.REST_CLIENT.customizer(classes).isPresent()
        && usesApache(context.getEnvironment(), classes)) {
      LOG.warn(
          "Apache HttpClient sends a request again by itself after a 429 or a 503. Policy "
              + policies
              + " then counts one request for two, and misses the first answer's pause. Set "
              + FACTORY_PROPERTIES.get(0)
              + " (on Boot 3.5, "
              + FACTORY_PROPERTIES.get(1)
              + ") to jdk, or call disableAutomaticRetries() in a ClientHttpRequestFactoryBuilderCustomizer.");
    }
  }

  /** Boot prefers it for blocking clients whenever it is present. */
  private static boolean usesApache(Environment environment, @Nullable ClassLoader classes) {
    return ClassUtils.isPresent("org.apache.hc.client5.http.impl.classic.HttpClients", classes)
        && FACTORY_PROPERTIES.stream()
            .map(environment::getProperty)
            .filter(Objects::nonNull)
            .allMatch(factory -> Names.canonical(factory).equals("httpcomponents"));
  }
}
