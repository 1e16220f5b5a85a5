package dev.slidegate.internal.aop;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.WayIn;
import dev.slidegate.internal.expression.Placeholders;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.http.RemoteCalls;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.rule.RuleSettings;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.ClassUtils;

/** Reads each method's annotations once, and turns them into rules. */
public final class LimitedMethods {
  private final Rules allRules;
  private final LimitedMethod.Shared shared;
  private final Set<WayIn> ways = ConcurrentHashMap.newKeySet();
  private final PropertyResolver placeholders;
  private final Map<Class<?>, Map<Method, Optional<LimitedMethod>>> byClass =
      new ConcurrentHashMap<>();

  /**
   * Creates the reader.
   *
   * @param asyncEnabled whether {@code @Async} has an effect
   */
  public LimitedMethods(
      Rules allRules,
      CurrentExchange exchanges,
      RemoteCalls remote,
      boolean asyncEnabled,
      PropertyResolver placeholders) {
    this.allRules = allRules;
    this.shared =
        new LimitedMethod.Shared(allRules.registry().admitter(), exchanges, remote, asyncEnabled);
    this.placeholders = placeholders;
  }

  /** Whether some method that was read so far is called in this way. */
  public boolean anyIs(WayIn way) {
    return ways.contains(way);
  }

  /** The rules whose refusals reach a method's caller, which those with a fallback do not. */
  public List<Rule> refusing(Method method, Class<?> beanClass) {
    LimitedMethod limited = of(method, beanClass);
    return limited == null
        ? List.of()
        : limited.rules().stream().filter(rule -> !limited.fallbacks().containsKey(rule)).toList();
  }

  /** Null if the method has no limit. */
  @Nullable LimitedMethod of(Method method, Class<?> targetClass) {
    Map<Method, Optional<LimitedMethod>> methods = byClass.get(targetClass);
    Optional<LimitedMethod> known = methods == null ? null : methods.get(method);
    if (known == null) {
      known = read(method, ClassUtils.getUserClass(targetClass));
      byClass.computeIfAbsent(targetClass, type -> new ConcurrentHashMap<>()).put(method, known);
    }
    return known.orElse(null);
  }

  private Optional<LimitedMethod> read(Method method, Class<?> beanClass) {
    Annotations.Found found = Annotations.find(method, beanClass);
    if (found.annotations().isEmpty()) {
      return Optional.empty();
    }
    Method specific = AopUtils.getMostSpecificMethod(method, beanClass);
    // A client or repository that is only an interface is known by that interface.
    boolean generated =
        Proxy.isProxyClass(beanClass) || !specific.getDeclaringClass().isAssignableFrom(beanClass);
    Method declared = generated ? method : specific;
    Class<?> annotated = found.onClass();
    Class<?> owner =
        !generated
            ? beanClass
            : annotated != null && annotated.isInterface() ? annotated : method.getDeclaringClass();
    Site site =
        new Site(
            owner,
            declared,
            Variables.ofMethod(place(owner, declared), Annotations.declarations(declared, owner)));
    List<Rule> rules = new ArrayList<>();
    Map<Rule, Fallback> fallbacks = new HashMap<>();
    Map<String, Integer> repeats = new HashMap<>();
    for (RateLimited annotation : found.annotations()) {
      Rule rule = rule(annotation, site, annotated, repeats);
      rules.add(rule);
      Setting fallback = setting(site, "fallback", annotation.fallback());
      if (fallback != null) {
        fallbacks.put(rule, fallback.read(name -> Fallback.find(name, declared, owner)));
      }
    }
    WayIn way = Ways.of(declared, owner, shared.asyncEnabled());
    if (way == WayIn.ASYNC && Ways.isListener(declared) && fallbacks.size() < rules.size()) {
      throw new SettingException(
          "@RateLimited on "
              + site.place()
              + " is on a listener that is also @Async, so its backlog would leave the broker and could be lost",
          "Take @Async away and raise the listener's concurrency, or give the limit a fallback.");
    }
    ways.add(way);
    return Optional.of(
        new LimitedMethod(declared, way, rules, fallbacks, isOutbound(rules, site), shared));
  }

  /** The two kinds are applied at different depths of the proxy, so they cannot pass together. */
  private boolean isOutbound(List<Rule> rules, Site site) {
    Map<Boolean, List<String>> names =
        rules.stream()
            .map(Rule::policy)
            .collect(
                Collectors.groupingBy(
                    policy -> allRules.definition(policy).outbound() != null,
                    Collectors.mapping(Policy::name, Collectors.toList())));
    if (names.size() > 1) {
      throw new SettingException(
          "@RateLimited on %s has both the outbound policies %s and the others %s"
              .formatted(site.place(), names.get(true), names.get(false)),
          "Move the outbound ones to the method that makes the call, in another bean.");
    }
    return names.containsKey(true);
  }

  private record Site(Class<?> owner, Method method, Variables variables) {
    String place() {
      return LimitedMethods.place(owner, method);
    }
  }

  static String place(Class<?> owner, Method method) {
    return nameOf(owner) + "." + method.getName();
  }

  static String nameOf(Class<?> type) {
    return type.isAnonymousClass() ? ClassUtils.getShortName(type) : type.getSimpleName();
  }

  private Rule rule(
      RateLimited annotation, Site site, @Nullable Class<?> onClass, Map<String, Integer> repeats) {
    Setting policy = setting(site, "value", annotation.value());
    Setting limit = setting(site, "limit", annotation.limit());
    Setting name = setting(site, "name", annotation.name());
    RuleSettings text =
        RuleSettings.ofAnnotation(
            setting(site, "key", annotation.key()),
            setting(site, "cost", annotation.cost()),
            setting(site, "finalCost", annotation.finalCost()),
            setting(site, "condition", annotation.condition()),
            setting(site, "shareBy", annotation.shareBy()));
    if (policy != null && limit == null && name == null) {
      return allRules.named(policy, text, site.variables, site.place());
    }
    if (policy != null || limit == null) {
      throw new SettingException(
          "@RateLimited on "
              + site.place()
              + (policy == null
                  ? " has neither a policy nor a limit"
                  : " names a policy and also has an inline limit or name"),
          "Write either @RateLimited(\"policy\") or @RateLimited(limit = \"5/1m\").");
    }
    String base =
        name == null
            ? site.place()
            : onClass != null ? name.text() + "." + site.method.getName() : name.text();
    int repeat = repeats.merge(base, 1, Integer::sum);
    Rules.Origin origin =
        new Rules.Origin(
            onClass == null ? site.method : firstOverload(site.method, onClass),
            annotation,
            repeat);
    return allRules.inline(
        repeat == 1 ? base : base + "-" + repeat,
        limit,
        origin,
        text,
        site.variables,
        site.place());
  }

  /** Under a class's annotation overloads have one name, and so they share one policy. */
  private static Method firstOverload(Method method, Class<?> annotated) {
    return Stream.concat(
            Arrays.stream(annotated.getMethods()), Arrays.stream(annotated.getDeclaredMethods()))
        .filter(other -> other.getName().equals(method.getName()))
        .min(Comparator.comparing(Method::toString))
        .orElse(method);
  }

  private @Nullable Setting setting(Site site, String attribute, String written) {
    if (written.isEmpty()) {
      return null;
    }
    String where = "The " + attribute + " of @RateLimited on " + site.place();
    String text = new Setting(where, written).read(raw -> Placeholders.resolve(raw, placeholders));
    if (text.isEmpty()) {
      throw new SettingException("is empty", "Give it a value, or leave it out.")
          .at(where, written);
    }
    return new Setting(where, text);
  }
}
