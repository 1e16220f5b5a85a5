package dev.slidegate.internal.aop;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.expression.Placeholders;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.rule.RuleSettings;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.ClassUtils;

/** Reads each method's annotations once, and turns them into rules. */
public final class LimitedMethods {
  private final Rules allRules;
  private final Exchange.Finder exchanges;
  private final PropertyResolver placeholders;
  private final Map<Class<?>, Map<Method, Optional<LimitedMethod>>> byClass =
      new ConcurrentHashMap<>();

  public LimitedMethods(Rules allRules, Exchange.Finder exchanges, PropertyResolver placeholders) {
    this.allRules = allRules;
    this.exchanges = exchanges;
    this.placeholders = placeholders;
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
    Class<?> owner = generated ? method.getDeclaringClass() : beanClass;
    Site site =
        new Site(
            owner,
            declared,
            Variables.ofMethod(place(owner, declared), Annotations.declarations(declared, owner)));
    List<Rule> rules = new ArrayList<>();
    Map<Rule, Fallback> fallbacks = new HashMap<>();
    Map<String, Integer> repeats = new HashMap<>();
    for (RateLimited annotation : found.annotations()) {
      Rule rule = rule(annotation, site, found.onClass(), repeats);
      rules.add(rule);
      Setting fallback = setting(site, "fallback", annotation.fallback());
      if (fallback != null) {
        fallbacks.put(rule, fallback.read(name -> Fallback.find(name, declared, owner)));
      }
    }
    return Optional.of(
        new LimitedMethod(declared, rules, fallbacks, allRules.registry().admitter(), exchanges));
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
      RateLimited annotation, Site site, boolean onClass, Map<String, Integer> repeats) {
    Setting policy = setting(site, "value", annotation.value());
    Setting limit = setting(site, "limit", annotation.limit());
    Setting name = setting(site, "name", annotation.name());
    RuleSettings text =
        new RuleSettings(
            setting(site, "key", annotation.key()),
            setting(site, "cost", annotation.cost()),
            setting(site, "condition", annotation.condition()),
            null,
            null);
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
            : onClass ? name.text() + "." + site.method.getName() : name.text();
    int repeat = repeats.merge(base, 1, Integer::sum);
    Rules.Origin origin = new Rules.Origin(site.method, annotation, repeat);
    return allRules.inline(
        repeat == 1 ? base : base + "-" + repeat,
        limit,
        origin,
        text,
        site.variables,
        site.place());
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
