package dev.slidegate.internal.http.route;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.StringUtils;

/**
 * The paths that policies leave alone.
 *
 * @param probes patterns that no pattern of a policy reaches
 * @param base the actuator's base path, under which only patterns that start with it apply; null if
 *     the actuator has none of its own on this port
 */
public record ActuatorPaths(List<String> probes, @Nullable String base) {
  static final ActuatorPaths NONE = new ActuatorPaths(List.of(), null);

  public static ActuatorPaths of(PropertyResolver properties) {
    List<String> probes = new ArrayList<>(List.of("/livez", "/readyz"));
    String port = properties.getProperty("management.server.port", "");
    if (!port.isEmpty()
        && (port.equals("0") || !port.equals(properties.getProperty("server.port", "8080")))) {
      return new ActuatorPaths(probes, null);
    }
    String base =
        StringUtils.trimTrailingCharacter(
            properties.getProperty("management.endpoints.web.base-path", "/actuator"), '/');
    String health =
        properties.getProperty("management.endpoints.web.path-mapping.health", "health");
    probes.add(base + "/" + StringUtils.trimLeadingCharacter(health, '/') + "/**");
    return new ActuatorPaths(probes, base.isEmpty() ? null : base);
  }

  /** The patterns that a policy's pattern does not reach. */
  List<String> sparedFrom(String pattern) {
    List<String> spared = new ArrayList<>(probes);
    if (base != null && !pattern.startsWith(base)) {
      spared.add(base + "/**");
    }
    return spared;
  }
}
