package dev.slidegate.internal.config;

import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.PolicyDefinition;
import dev.slidegate.internal.rule.Route;
import dev.slidegate.internal.rule.RuleSettings;
import dev.slidegate.internal.rule.Rules;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;

/** Warns of filter policies that are valid, but in this application probably limit nobody. */
public final class RouteWarnings {
  private static final Log LOG = LogFactory.getLog(RouteWarnings.class);
  private static final List<String> CONTEXT_PATHS =
      List.of("server.servlet.context-path", "spring.webflux.base-path");
  private static final List<String> SECURITY_FILTERS =
      List.of(
          "springSecurityFilterChain",
          "org.springframework.security.config.annotation.web.reactive.WebFluxSecurityConfiguration.WebFilterChainFilter");
  private static final Pattern LITERAL = Pattern.compile("(?<!@)'[^']*'|\"[^\"]*\"");

  private final ApplicationContext context;
  private final Environment environment;

  public RouteWarnings(ApplicationContext context) {
    this.context = context;
    this.environment = context.getEnvironment();
  }

  public void log(Rules rules, SlidegateProperties properties) {
    for (Policy policy : rules.registry().catalogue().all()) {
      PolicyDefinition definition = rules.definition(policy);
      Route route = definition.route();
      SlidegateProperties.Policy typed = properties.policies().get(policy.name());
      if (route == null || typed == null || policy.settings().mode() == Mode.OFF) {
        continue;
      }
      String prefix = "slidegate.policies." + policy.name();
      if (typed.afterAuthentication() == null && !route.afterAuthentication()) {
        warnOfBeanBeforeSecurity(prefix, definition.rule());
      }
      route.paths().forEach(pattern -> warnOfContextPath(prefix + ".paths", pattern));
      route
          .excludePaths()
          .forEach(pattern -> warnOfContextPath(prefix + ".exclude-paths", pattern));
      route.paths().forEach(pattern -> warnOfManagementPort(prefix + ".paths", pattern));
    }
  }

  private void warnOfBeanBeforeSecurity(String prefix, RuleSettings rule) {
    if (SECURITY_FILTERS.stream().anyMatch(context::containsBean)) {
      rule.settings()
          .filter(setting -> LITERAL.matcher(setting.text()).replaceAll("").contains("@"))
          .findFirst()
          .ifPresent(
              setting ->
                  LOG.warn(
                      setting.where()
                          + " calls a bean before Spring Security has run, so the bean finds no user in the security context. Set "
                          + prefix
                          + ".after-authentication to true if it needs one, and otherwise to false."));
    }
  }

  private void warnOfContextPath(String where, String pattern) {
    for (String property : CONTEXT_PATHS) {
      String base = path(property, "");
      if (isUnder(pattern, base)) {
        LOG.warn(
            "%s has %s, which can match nothing outside %s%<s, since patterns leave out %s. Write %s."
                .formatted(
                    where,
                    pattern,
                    base,
                    property,
                    pattern.equals(base) ? "/" : pattern.substring(base.length())));
      }
    }
  }

  private void warnOfManagementPort(String where, String pattern) {
    String port = environment.getProperty("management.server.port", "");
    boolean ownPort =
        port.equals("0")
            || !(port.isEmpty() || port.equals(environment.getProperty("server.port", "8080")));
    if (ownPort
        && isUnder(
            pattern,
            path("management.server.base-path", "")
                + path("management.endpoints.web.base-path", "/actuator"))) {
      LOG.warn(
          where
              + " has "
              + pattern
              + ", which can match nothing, since the actuator is on management.server.port and the filter sees only the application's port."
              + " Guard that port in the network, or remove management.server.port.");
    }
  }

  /** With one slash in front and none behind, or empty for the root. */
  private String path(String property, String otherwise) {
    return ("/" + environment.getProperty(property, otherwise).strip())
        .replaceAll("^/+", "/")
        .replaceAll("/$", "");
  }

  private static boolean isUnder(String pattern, String base) {
    return !base.isEmpty() && (pattern + "/").startsWith(base + "/");
  }
}
