package dev.slidegate.internal.http.route;

import dev.slidegate.internal.text.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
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

  public static ActuatorPaths of(Environment properties) {
    List<String> probes = new ArrayList<>(List.of("/livez", "/readyz"));
    String port = properties.getProperty("management.server.port", "");
    boolean ownPort =
        !port.isEmpty()
            && (port.equals("0") || !port.equals(properties.getProperty("server.port", "8080")));
    Binder.get(properties)
        .bind("management.endpoint.health.group", Bindable.mapOf(String.class, String.class))
        .orElse(Map.of())
        .forEach(
            (name, value) -> {
              String[] portAndPath = value.strip().split(":", 2);
              if (Names.canonical(name).endsWith("additionalpath")
                  && portAndPath.length == 2
                  && (!ownPort || portAndPath[0].equalsIgnoreCase("server"))) {
                // At the root, the group's components would be all of the application's paths.
                String path = StringUtils.trimLeadingCharacter(portAndPath[1], '/');
                probes.add(path.isEmpty() ? "/" : "/" + path + "/**");
              }
            });
    if (ownPort) {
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
