package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.LiveSettings;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.security.Principal;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Carries out an operator's changes and resets, logs them, and says what they did. */
final class Controls {
  private static final Log LOG = LogFactory.getLog("dev.slidegate.audit");

  private final Registry registry;

  Controls(Registry registry) {
    this.registry = registry;
  }

  /** One at a time, or a change of the limit could write back the mode that another replaced. */
  synchronized String change(
      Policy policy,
      @Nullable String limitText,
      @Nullable String modeText,
      @Nullable Principal operator) {
    if (limitText == null && modeText == null) {
      throw new SettingException(
          "The request has neither a limit nor a mode",
          "Send one or both, as in {\"limit\": \"100/1m\", \"mode\": \"shadow\"}.");
    }
    Limit limit = limitText == null ? policy.settings().limit() : limit(policy, limitText);
    Mode mode = modeText == null ? policy.settings().mode() : mode(modeText);
    String before = state(policy);
    policy.live().changeInstance(now -> new LiveSettings.Change(limit, mode));
    String done = "Changed policy %s from %s to %s".formatted(policy.name(), before, state(policy));
    LOG.info(done + by(operator));
    return done + ". This holds for this instance until it restarts.";
  }

  private static Limit limit(Policy policy, String text) {
    return SettingException.reading(
        "limit", text, () -> policy.configured().algorithm().limit(policy.name(), text));
  }

  private Mode mode(String text) {
    List<String> choices = Stream.of(Mode.values()).map(Names::of).toList();
    String name = Names.canonical(text);
    if (!choices.contains(name)) {
      throw Names.noChoice(text, choices).at("mode", text);
    }
    Mode mode = Mode.valueOf(name.toUpperCase(Locale.ROOT));
    if (mode != Mode.OFF && !registry.policies().isEnabled()) {
      throw new SettingException(
              "would turn a policy on although slidegate.enabled is false",
              "Restart with slidegate.enabled=true.")
          .at("mode", text);
    }
    return mode;
  }

  private static String state(Policy policy) {
    return policy.settings().limit() + " (" + Names.of(policy.settings().mode()) + ")";
  }

  String reset(Limiter limiter, String key, @Nullable Principal operator) {
    Policy policy = limiter.policy();
    String label = limiter.labelled(key).label();
    String subject = "key " + SettingException.quote(label) + " of policy " + policy.name();
    try {
      limiter.reset(key);
    } catch (RuntimeException e) {
      LOG.warn("Could not reset " + subject + by(operator), e);
      throw new StoreFailure(
          "Could not reset " + subject + ", because its store failed. Try again when it is back.");
    }
    LOG.info("Reset " + subject + by(operator));
    return "Reset "
        + subject
        + (policy.isRemote() ? ". Every instance follows within a second." : " on this instance.");
  }

  private static String by(@Nullable Principal operator) {
    return operator == null ? "" : " for " + SettingException.quote(operator.getName());
  }
}
