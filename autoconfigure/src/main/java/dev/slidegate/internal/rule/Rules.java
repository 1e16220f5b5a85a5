package dev.slidegate.internal.rule;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.key.Addresses;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Fills the registry with policies, and makes the rules by which the adapters apply them. */
public final class Rules {
  private final Registry registry;
  private final Expressions expressions;
  private final Addresses addresses;
  private final Exchange.Finder exchanges;
  private final StoreKind inlineStore;
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();
  private final List<Routed> routes = new CopyOnWriteArrayList<>();
  private final List<Routed> outboundRoutes = new CopyOnWriteArrayList<>();
  private volatile boolean usesAddresses;

  /** A rule that the filter applies, or the HTTP clients do. */
  public record Routed(Route route, Rule rule) {}

  /** An inline policy has an origin: the annotation that declared it. */
  private record Entry(
      PolicyDefinition definition,
      @Nullable Origin origin,
      Set<String> appliesTo,
      Set<String> keys) {}

  /** Equal origins are one annotation, reached through several beans. */
  public record Origin(Method method, RateLimited annotation, int repeat) {}

  public Rules(
      Registry registry,
      Expressions expressions,
      Addresses addresses,
      Exchange.Finder exchanges,
      StoreKind inlineStore) {
    this.exchanges = exchanges;
    this.registry = registry;
    this.expressions = expressions;
    this.addresses = addresses;
    this.inlineStore = inlineStore;
  }

  /** Adds a policy of the configuration, and checks all that does not depend on a method. */
  public void define(PolicyDefinition definition) {
    Policy policy = add(definition, null);
    OutboundSettings outbound = definition.outbound();
    if (definition.route() != null) {
      Route route = definition.route();
      routes.add(
          routed(
              route, rule(policy, RuleSettings.DEFAULTS, Variables.ofRequest(), route.toString())));
    } else if (outbound != null && !outbound.hosts().isEmpty()) {
      Rule rule =
          rule(policy, RuleSettings.DEFAULTS, Variables.ofOutboundRequest(), outbound.toString());
      if (rule.keyForms().stream().anyMatch(KeyForm::usesAddress)) {
        throw new SettingException(
            "slidegate.policies."
                + policy.name()
                + (rule.key().usesAddress() ? ".key" : ".share-by")
                + " has ip, but an outgoing request has no client",
            "Count by host, or by a header or parameter of that request.");
      }
      outboundRoutes.add(routed(outbound.route(), rule));
    } else {
      var unused = new Rule(policy, definition.rule(), expressions, Variables.ofAnywhere());
    }
  }

  private static Routed routed(Route route, Rule rule) {
    for (String path : route.paths()) {
      for (KeyForm form : rule.keyForms()) {
        String variable = form.variableMissingFrom(path);
        if (variable != null) {
          throw new SettingException(
              "slidegate.policies.%s.%s uses path:%s, which the pattern %s does not capture"
                  .formatted(
                      rule.policy().name(),
                      form == rule.key() ? "key" : "share-by",
                      variable,
                      path),
              "Put {" + variable + "} into each of the policy's paths.");
        }
      }
    }
    return new Routed(route, rule);
  }

  /** The rule of an annotation that names a policy. */
  public Rule named(Setting name, RuleSettings overrides, Variables variables, String where) {
    Limiter limiter = registry.find(name.text());
    Entry entry = limiter == null ? null : entry(limiter.policy());
    if (limiter == null || entry == null || entry.origin != null) {
      List<String> known =
          entries.values().stream()
              .filter(each -> each.origin == null)
              .map(each -> each.definition.settings().name())
              .toList();
      String remedy =
          name.text().matches("\\d.*")
              ? "For an inline limit write limit = \"" + name.text() + "\"."
              : Names.suggest(name.text(), known);
      throw new SettingException("is no policy under slidegate.policies", remedy)
          .at(name.where(), name.text());
    }
    if (entry.definition.route() != null) {
      throw new SettingException(
              "has paths, so the filter applies it and calls would count twice",
              "Remove the annotation or the paths, or use a second policy.")
          .at(name.where(), name.text());
    }
    if (outboundRoutes.stream().anyMatch(routed -> routed.rule().policy() == limiter.policy())) {
      throw new SettingException(
              "has hosts, so the HTTP clients apply it and calls would count twice",
              "Remove the annotation, or replace hosts with outbound: true.")
          .at(name.where(), name.text());
    }
    return rule(limiter.policy(), overrides, variables, where);
  }

  /** The rule of an annotation with an inline limit, which gets a policy of its own. */
  public synchronized Rule inline(
      String name,
      Setting limit,
      Origin origin,
      RuleSettings text,
      Variables variables,
      String where) {
    Limiter existing = registry.find(name);
    if (existing != null && !origin.equals(entry(existing.policy()).origin)) {
      throw new SettingException(
          where + " has an inline limit named " + name + ", and so is another policy",
          "Give it a name of its own, as in @RateLimited(limit = \""
              + limit.text()
              + "\", name = \"...\").");
    }
    Policy policy =
        existing != null
            ? existing.policy()
            : add(
                new PolicyDefinition(
                    limit.read(rates -> PolicySettings.plain(name, rates, inlineStore)),
                    text,
                    null),
                origin);
    return rule(policy, RuleSettings.DEFAULTS, variables, where);
  }

  private Policy add(PolicyDefinition definition, @Nullable Origin origin) {
    PolicySettings spec = definition.settings();
    entries.put(
        spec.name(),
        new Entry(
            definition, origin, new ConcurrentSkipListSet<>(), new ConcurrentSkipListSet<>()));
    Policy added =
        registry
            .add(
                spec,
                policy ->
                    new PolicyKeys(policy, definition.rule(), expressions, addresses, exchanges))
            .policy();
    if (definition.rule().key() == null) {
      added.outcomes().noteGlobalKey();
    }
    return added;
  }

  private Rule rule(Policy policy, RuleSettings overrides, Variables variables, String where) {
    Entry entry = entry(policy);
    RuleSettings settings = entry.definition.rule().overriddenBy(overrides);
    Rule rule = new Rule(policy, settings, expressions, variables);
    entry.appliesTo.add(where);
    Setting key = settings.key();
    entry.keys.add(key == null ? "global" : key.text());
    if (rule.key().isGlobal()) {
      policy.outcomes().noteGlobalKey();
    }
    if (rule.key().isSecret()) {
      policy.noteSecretKeys();
    }
    if (rule.keyForms().stream().anyMatch(KeyForm::usesAddress)
        && policy.settings().mode() != Mode.OFF) {
      usesAddresses = true;
    }
    return rule;
  }

  private Entry entry(Policy policy) {
    return Objects.requireNonNull(entries.get(policy.name()));
  }

  public Registry registry() {
    return registry;
  }

  public List<Routed> routes() {
    return List.copyOf(routes);
  }

  /** Those of the policies that have hosts. */
  public List<Routed> outboundRoutes() {
    return List.copyOf(outboundRoutes);
  }

  /** An inline policy's limit as its annotation has it, with its placeholders. */
  public @Nullable String inlineLimit(Policy policy) {
    Origin origin = entry(policy).origin;
    return origin == null ? null : origin.annotation.limit();
  }

  public PolicyDefinition definition(Policy policy) {
    return entry(policy).definition;
  }

  /** The route or the methods that apply a policy. Code that acquires from it is not known. */
  public List<String> appliesTo(Policy policy) {
    return List.copyOf(entry(policy).appliesTo);
  }

  /** The keys of that route or those methods, as written. An annotation may have its own. */
  public List<String> keys(Policy policy) {
    return List.copyOf(entry(policy).keys);
  }

  /** Whether some rule made so far has {@code ip} in its key. */
  public boolean usesAddresses() {
    return usesAddresses;
  }
}
