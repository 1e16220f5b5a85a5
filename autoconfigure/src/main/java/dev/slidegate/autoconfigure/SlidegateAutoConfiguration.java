package dev.slidegate.autoconfigure;

import dev.slidegate.TimeSource;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.aop.LimitedMethods;
import dev.slidegate.internal.call.Expressions;
import dev.slidegate.internal.call.Rulebook;
import dev.slidegate.internal.registry.Registry;
import dev.slidegate.internal.registry.RemoteStores;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Clocks;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.env.Environment;

/**
 * Sets up Slidegate: the {@link WindowRegistry} bean, the aspect and, where their libraries are
 * present, the servlet filter, the meters, the actuator endpoint and the Redis store. Its beans,
 * other than the registry, are internal.
 */
@AutoConfiguration
@Import({
  AspectConfiguration.class,
  ServletConfiguration.class,
  MetersConfiguration.class,
  EndpointConfiguration.class
})
public final class SlidegateAutoConfiguration {

  SlidegateAutoConfiguration() {}

  @Bean
  Settings slidegateSettings(Environment environment) {
    return Settings.read(environment);
  }

  @Bean
  Rulebook slidegateRulebook(
      Settings settings,
      ObjectProvider<TimeSource> time,
      ObjectProvider<RemoteStores> redis,
      ConfigurableListableBeanFactory beans) {
    RemoteStores stores =
        (policy, local, counts) ->
            redis.getIfAvailable(() -> missingRedis(policy.name())).create(policy, local, counts);
    Registry registry =
        new Registry(time.getIfAvailable(Clocks::system), stores, settings.enabled());
    boolean slice =
        beans.getBeanNamesForType(SliceAutoConfiguration.class, false, false).length > 0;
    Rulebook rulebook =
        new Rulebook(
            registry,
            new Expressions(beans, !slice),
            settings.http().addresses(),
            settings.store());
    try {
      settings.policies().forEach(rulebook::define);
    } catch (RuntimeException e) {
      rulebook.close();
      throw e;
    }
    return rulebook;
  }

  private static RemoteStores missingRedis(String policy) {
    throw new SettingException(
        "Policy " + policy + " has store: redis, but the application has no Redis connection",
        "Add spring-boot-starter-data-redis, or set slidegate.store: memory.");
  }

  /** The other beans go through the rulebook, so a test can put a mock in this one's place. */
  @Bean(destroyMethod = "")
  WindowRegistry windowRegistry(Rulebook rulebook) {
    return rulebook.registry();
  }

  /** The event comes before the web server and listener containers wait for their threads. */
  @Bean
  ApplicationListener<ContextClosedEvent> slidegateShutdown(
      Rulebook rulebook, ApplicationContext context) {
    return event -> {
      if (event.getApplicationContext() == context) {
        rulebook.registry().dismissWaiters();
      }
    };
  }

  @Bean
  SmartInitializingSingleton slidegateStartupCheck(
      Rulebook rulebook,
      LimitedMethods methods,
      ObjectProvider<ServerForwarding> forwarding,
      ConfigurableApplicationContext context) {
    return new StartupCheck(rulebook, methods, forwarding.getIfAvailable(), context);
  }
}
