package dev.slidegate.autoconfigure;

import dev.slidegate.internal.aop.AnnotationCheck;
import dev.slidegate.internal.aop.LimitedMethods;
import dev.slidegate.internal.call.Rulebook;
import dev.slidegate.internal.registry.Mode;
import dev.slidegate.internal.registry.Policy;
import dev.slidegate.internal.text.SettingException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** The checks that need every bean to be known. */
final class StartupCheck implements SmartInitializingSingleton {
  private final Rulebook rulebook;
  private final LimitedMethods methods;

  /** Null if this is no servlet application. */
  private final @Nullable ServerForwarding forwarding;

  private final ConfigurableApplicationContext context;

  StartupCheck(
      Rulebook rulebook,
      LimitedMethods methods,
      @Nullable ServerForwarding forwarding,
      ConfigurableApplicationContext context) {
    this.rulebook = rulebook;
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
            context.getBeanFactory(), methods, webFlux && rulebook.registry().isEnabled())
        .run();
    if (forwarding != null) {
      forwarding.check(rulebook);
      return;
    }
    if (!webFlux && ClassUtils.isPresent("jakarta.servlet.Filter", context.getClassLoader())) {
      return; // A servlet application that serves no HTTP this time, as in a test or a batch job.
    }
    for (Rulebook.Routed routed : rulebook.routes()) {
      Policy policy = routed.rule().policy();
      if (policy.mode() != Mode.OFF) {
        throw new SettingException(
            "slidegate.policies."
                + policy.name()
                + ".paths is set, but this application has no servlet stack to filter",
            "Use Spring MVC, or remove the paths and apply the policy with @RateLimited on a service. ");
      }
    }
  }
}
