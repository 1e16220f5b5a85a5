package dev.slidegate.internal.config;

import dev.slidegate.internal.expression.Placeholders;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.Policies;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.env.Environment;
import org.springframework.util.ReflectionUtils;

/** Reads the configuration again while the application runs, and applies what can change. */
public final class Refresh {
  private static final Log LOG = LogFactory.getLog(Refresh.class);
  private static final List<String> LIVE_SETTINGS = List.of("limit", "tiers", "mode");

  private final SlidegateProperties started;
  private final Rules rules;
  private final Environment environment;

  public Refresh(SlidegateProperties started, Rules rules, Environment environment) {
    this.started = started;
    this.rules = rules;
    this.environment = environment;
  }

  /** Checks everything before it changes anything. */
  public synchronized void run() {
    Policies policies = rules.registry().catalogue();
    SlidegateProperties fresh;
    Map<Policy, PolicySettings> refreshed = new LinkedHashMap<>();
    try {
      fresh = PropertyReader.read(environment);
      var unused = Settings.of(fresh, environment);
      policies.all().forEach(policy -> refreshed.put(policy, refreshed(policy, fresh)));
    } catch (SettingException e) {
      LOG.error(
          "The refresh changed no rate limit. "
              + Origins.describe(e, environment)
              + " "
              + e.remedy());
      return;
    }
    refreshed.forEach(
        (policy, settings) -> {
          String before = describe(policy.live().configured());
          policies.reconfigure(policy, settings);
          String after = describe(policy.live().configured());
          if (!after.equals(before)) {
            LOG.info(
                "The refresh changed policy " + policy.name() + " from " + before + " to " + after);
          }
        });
    List<String> others = otherDifferences(fresh);
    if (!others.isEmpty()) {
      LOG.warn("These changes need a restart: " + String.join(", ", others));
    }
  }

  /** Limits are read for the algorithm that is running, whichever the properties name by now. */
  private PolicySettings refreshed(Policy policy, SlidegateProperties fresh) {
    PolicySettings running = policy.live().configured();
    Function<Setting, Limit> parser =
        text -> text.read(rates -> running.algorithm().limit(policy.name(), rates));
    String inline = rules.inlineLimit(policy);
    if (inline != null) {
      String where = "The inline limit of policy " + policy.name();
      String text = new Setting(where, inline).read(raw -> Placeholders.resolve(raw, environment));
      return running.with(parser.apply(new Setting(where, text)), running.mode());
    }
    SlidegateProperties.Policy typed = find(fresh, policy.name());
    if (typed == null) {
      return running;
    }
    String prefix = "slidegate.policies." + policy.name();
    Map<String, Limit> tiers = new LinkedHashMap<>();
    typed
        .tiers()
        .forEach(
            (tier, text) ->
                tiers.put(tier, parser.apply(new Setting(prefix + ".tiers." + tier, text))));
    Limit limit =
        parser.apply(new Setting(prefix + ".limit", Objects.requireNonNull(typed.limit())));
    return running.with(limit, typed.mode()).with(new Tiers(tiers));
  }

  private static String describe(PolicySettings settings) {
    return settings.limit()
        + (settings.tiers().asWritten().isEmpty() ? "" : " " + settings.tiers())
        + " ("
        + Names.of(settings.mode())
        + ")";
  }

  private List<String> otherDifferences(SlidegateProperties fresh) {
    List<String> names =
        new ArrayList<>(differences("slidegate.", started, fresh, List.of("policies")));
    started
        .policies()
        .forEach(
            (name, before) -> {
              SlidegateProperties.Policy after = find(fresh, name);
              names.addAll(
                  after == null
                      ? List.of("the removed policy " + name)
                      : differences(
                          "slidegate.policies." + name + ".", before, after, LIVE_SETTINGS));
            });
    fresh.policies().keySet().stream()
        .filter(name -> find(started, name) == null)
        .forEach(name -> names.add("the new policy " + name));
    return names;
  }

  private static List<String> differences(
      String prefix, Record before, Record after, List<String> skipped) {
    List<String> names = new ArrayList<>();
    for (RecordComponent component : before.getClass().getRecordComponents()) {
      String name = DataObjectPropertyName.toDashedForm(component.getName());
      Object old = ReflectionUtils.invokeMethod(component.getAccessor(), before);
      Object now = ReflectionUtils.invokeMethod(component.getAccessor(), after);
      if (old instanceof Record oldSection && now instanceof Record section) {
        names.addAll(differences(prefix + name + ".", oldSection, section, skipped));
      } else if (!skipped.contains(name) && !Objects.equals(old, now)) {
        names.add(prefix + name);
      }
    }
    return names;
  }

  private static SlidegateProperties.@Nullable Policy find(
      SlidegateProperties properties, String name) {
    return properties.policies().entrySet().stream()
        .filter(entry -> Names.canonical(entry.getKey()).equals(Names.canonical(name)))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }
}
