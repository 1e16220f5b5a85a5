package dev.slidegate.autoconfigure;

import dev.slidegate.TimeSource;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.aop.LimitedMethods;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.policy.Policies;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.store.RemoteStores;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.internal.waiting.Continuations;
import dev.slidegate.internal.waiting.RequestThreads;
import java.util.function.UnaryOperator;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/**
 * Sets up Slidegate: the {@link WindowRegistry} bean, the aspect and, where their libraries are
 * present, the servlet filter, the meters and the actuator endpoint. Excluding it removes the Redis
 * store too. Its beans, other than the registry, are internal.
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
  RegistryLifecycle slidegateLifecycle(
      Settings settings,
      ObjectProvider<TimeSource> time,
      ObjectProvider<RemoteStores> redis,
      ConfigurableApplicationContext context) {
    // A slice configures no Redis connection, so it counts in memory.
    RemoteStores stores =
        isSlice(context)
            ? (limit, onFailure, local, counts) -> local
            : (limit, onFailure, local, counts) ->
                redis
                    .getIfAvailable(() -> missingRedis(limit.policy()))
                    .create(limit, onFailure, local, counts);
    Policies policies =
        new Policies(
            time.getIfAvailable(Clocks::system),
            stores,
            new MemoryBudget(MemoryBudget.defaultBytes()),
            new RequestThreads(100, Integer.MAX_VALUE),
            settings.enabled());
    return new RegistryLifecycle(
        new Registry(
            policies, new Continuations(() -> null, UnaryOperator.identity()), () -> Caller.CODE),
        context);
  }

  @Bean
  Rules slidegateRules(
      Settings settings, RegistryLifecycle lifecycle, ConfigurableApplicationContext context) {
    Rules rules =
        new Rules(
            lifecycle.registry(),
            new Expressions(context.getBeanFactory(), !isSlice(context)),
            settings.http().addresses(),
            settings.store());
    settings.policies().forEach(rules::define);
    return rules;
  }

  private static boolean isSlice(ListableBeanFactory beans) {
    return beans.getBeanNamesForType(SliceAutoConfiguration.class, false, false).length > 0;
  }

  private static RemoteStores missingRedis(String policy) {
    throw new SettingException(
        "Policy " + policy + " has store: redis, but the application has no Redis connection",
        "Add spring-boot-starter-data-redis, or set slidegate.store: memory.");
  }

  /** The other beans go through the rules, so a test can put a mock in this one's place. */
  @Bean(destroyMethod = "")
  @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
  WindowRegistry windowRegistry(Rules rules) {
    return rules.registry();
  }

  @Bean
  SmartInitializingSingleton slidegateStartupCheck(
      Rules rules,
      LimitedMethods methods,
      ObjectProvider<ServerForwarding> forwarding,
      ConfigurableApplicationContext context) {
    return new StartupCheck(rules, methods, forwarding.getIfAvailable(), context);
  }
}
