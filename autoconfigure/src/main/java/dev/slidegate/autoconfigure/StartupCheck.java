package dev.slidegate.autoconfigure;

import dev.slidegate.internal.aop.AnnotationCheck;
import dev.slidegate.internal.aop.LimitedMethods;
import dev.slidegate.internal.config.ClientWarnings;
import dev.slidegate.internal.config.RouteWarnings;
import dev.slidegate.internal.config.SlidegateProperties;
import dev.slidegate.internal.config.StartupSummary;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.SettingException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** The checks that need every bean to be known. */
final class StartupCheck implements SmartInitializingSingleton {
  private final Rules rules;
  private final LimitedMethods methods;

  /** Null unless Boot starts a servlet container. */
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
    new AnnotationCheck(context.getBeanFactory(), methods).run();
    new RouteWarnings(context).log(rules, context.getBean(SlidegateProperties.class));
    ClientWarnings.log(rules, context);
    StartupSummary.log(rules);
    if (forwarding != null) {
      forwarding.check(rules);
    }
    // A web application may serve no HTTP this time, as in a test or a batch job.
    if (Stream.of("jakarta.servlet.Filter", "org.springframework.web.reactive.DispatcherHandler")
        .anyMatch(name -> ClassUtils.isPresent(name, context.getClassLoader()))) {
      return;
    }
    for (Rules.Routed routed : rules.routes()) {
      Policy policy = routed.rule().policy();
      if (policy.settings().mode() != Mode.OFF) {
        throw new SettingException(
            "slidegate.policies."
                + policy.name()
                + ".paths is set, but this application has no web stack to filter",
            "Use Spring MVC or WebFlux, or remove the paths and apply the policy with @RateLimited on a service.");
      }
    }
  }
}
