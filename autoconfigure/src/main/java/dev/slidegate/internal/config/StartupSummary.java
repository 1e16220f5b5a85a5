package dev.slidegate.internal.config;

import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.PolicyDefinition;
import dev.slidegate.internal.rule.Route;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.Names;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The one INFO message that says which limits are in force. */
public final class StartupSummary {
  private static final Log LOG = LogFactory.getLog(StartupSummary.class);
  private static final int MAX_PLACES = 3;

  private StartupSummary() {}

  public static void log(Rules rules) {
    List<Policy> policies = rules.registry().catalogue().all();
    if (!rules.registry().catalogue().isEnabled()) {
      LOG.info("Slidegate limits nothing, because slidegate.enabled is false");
    } else if (policies.isEmpty()) {
      LOG.info("Slidegate limits nothing, because there is no policy and no @RateLimited");
    } else {
      LOG.info(
          policies.stream()
              .map(policy -> "\n  " + line(policy, rules))
              .collect(Collectors.joining("", "Slidegate's policies:", "")));
    }
  }

  private static String line(Policy policy, Rules rules) {
    PolicyDefinition definition = rules.definition(policy);
    Mode mode = policy.settings().mode();
    List<String> keys = rules.keys(policy);
    return "%s: %s by %s, in %s, %s%s"
        .formatted(
            policy.name(),
            policy.settings().limit(),
            keys.isEmpty()
                ? "the key that code passes"
                : String.join(" or ", keys).replaceAll("\\s+", " "),
            policy.isRemote() ? Names.of(policy.settings().storage().kind()) : "memory",
            where(definition.route(), rules.appliesTo(policy)),
            mode == Mode.ENFORCE ? "" : " (" + Names.of(mode) + ")");
  }

  private static String where(@Nullable Route route, List<String> places) {
    if (route != null) {
      return "on "
          + route
          + (route.afterAuthentication() ? ", after" : ", before")
          + " authentication";
    }
    if (places.isEmpty()) {
      return "only where code acquires from it";
    }
    return "on "
        + places.stream().limit(MAX_PLACES).collect(Collectors.joining(", "))
        + (places.size() > MAX_PLACES ? " and " + (places.size() - MAX_PLACES) + " more" : "");
  }
}
