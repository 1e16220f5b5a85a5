package dev.slidegate.autoconfigure;

import dev.slidegate.internal.aop.AnnotationCheck;
import dev.slidegate.internal.aop.LimitedMethods;
import dev.slidegate.internal.config.SlidegateProperties;
import dev.slidegate.internal.config.startup.RouteWarnings;
import dev.slidegate.internal.config.startup.StartupSummary;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.SettingException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** The checks that need every bean to be known. */
final class StartupCheck implements SmartInitializingSingleton {
  private final Rules rules;
  private final LimitedMethods methods;

  /** Null if this is no servlet application. */
  private final @Nullable ServerForwarding forwarding;

  private final ConfigurableApplicationContext context;

  StartupCheck(
      Rules rules,
      LimitedMethods methods,
      @Nullable ServerForwarding forwarding,
      ConfigurableApplicationContext context) {
    this.rules = rules;
    this.methods = methods;
    this.forwarding = forwarding;
    this.context = context;
  }

  @Override
  public void afterSingletonsInstantiated() {
    // The type of a reactive context moved between Boot 3 and 4, but its name did not.
    boolean webFlux =
        ClassUtils.getAllInterfacesAsSet(context).stream()
            .anyMatch(type -> type.getSimpleName().endsWith("ReactiveWebApplicationContext"));
    new AnnotationCheck(
            context.getBeanFactory(), methods, webFlux && rules.registry().policies().isEnabled())
        .run();
    new RouteWarnings(context).log(rules, context.getBean(SlidegateProperties.class));
    StartupSummary.log(rules);
    if (forwarding != null) {
      forwarding.check(rules);
      return;
    }
    if (!webFlux && ClassUtils.isPresent("jakarta.servlet.Filter", context.getClassLoader())) {
      return; // A servlet application that serves no HTTP this time, as in a test or a batch job.
    }
    for (Rules.Routed routed : rules.routes()) {
      Policy policy = routed.rule().policy();
      if (policy.settings().mode() != Mode.OFF) {
        throw new SettingException(
            "slidegate.policies."
                + policy.name()
                + ".paths is set, but this application has no servlet stack to filter",
            "Use Spring MVC, or remove the paths and apply the policy with @RateLimited on a service. ");
      }
    }
  }
}
