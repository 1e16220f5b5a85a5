package dev.slidegate.autoconfigure;

import dev.slidegate.TimeSource;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.aop.LimitedMethods;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.call.CallerContext;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.config.PropertyReader;
import dev.slidegate.internal.config.ServerPool;
import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.config.SlidegateProperties;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.policy.Policies;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.internal.waiting.Continuations;
import dev.slidegate.internal.waiting.RequestThreads;
import java.util.concurrent.Executor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.function.SingletonSupplier;

/**
 * Sets up Slidegate: the {@link WindowRegistry} bean, the aspect and, where their libraries are
 * present, the filter for servlets or WebFlux, the meters and the actuator endpoint. Excluding it
 * removes the Redis store too. Its beans, other than the registry, are internal.
 */
@AutoConfiguration
@Import({
  AspectConfiguration.class,
  ServletConfiguration.class,
  ReactiveConfiguration.class,
  ClientConfiguration.class,
  RefreshConfiguration.class,
  MetersConfiguration.class,
  EndpointConfiguration.class
})
public final class SlidegateAutoConfiguration {

  /** The lazy bean of the connection to Redis. */
  static final String REDIS = "slidegateRedis";

  /** The same for the database. */
  static final String JDBC = "slidegateJdbc";

  private static final String EXECUTOR = "slidegateExecutor";

  private static final String LIFECYCLE = "slidegateLifecycle";

  SlidegateAutoConfiguration() {}

  /** A bean so that {@code /actuator/configprops} shows it. */
  @Bean
  SlidegateProperties slidegateProperties(Environment environment) {
    return PropertyReader.read(environment);
  }

  @Bean
  Settings slidegateSettings(SlidegateProperties slidegateProperties, Environment environment) {
    return Settings.of(slidegateProperties, environment);
  }

  @Bean(LIFECYCLE)
  RegistryLifecycle slidegateLifecycle(
      Settings settings,
      ObjectProvider<TimeSource> time,
      ObjectProvider<Fleets> fleets,
      ObjectProvider<Exchange.Finder> exchanges,
      ConfigurableApplicationContext context) {
    // Whatever can fail comes before the data directory is taken.
    Continuations continuations = continuations(context);
    RequestThreads requestThreads = requestThreads(settings, context);
    Policies policies =
        new Policies(
            DataDirectories.open(settings, time.getIfAvailable(), context.getEnvironment()),
            fleets.getIfAvailable(
                () ->
                    (kind, policy, clock) ->
                        Fleet.join(connection(kind, policy, context), StoreClock.OWN, clock)),
            context::publishEvent,
            new MemoryBudget(settings.maxMemoryBytes()),
            requestThreads,
            settings.enabled());
    SingletonSupplier<Exchange.Finder> finder =
        SingletonSupplier.of(() -> exchanges.getIfAvailable(() -> Exchange.Finder.NONE));
    return new RegistryLifecycle(
        new Registry(policies, continuations, () -> callerOf(finder.obtain())), context);
  }

  /** By default only max-memory bounds virtual threads, since they come from no pool. */
  private static RequestThreads requestThreads(Settings settings, ApplicationContext context) {
    Integer max = settings.maxBlockedThreads();
    return max != null
        ? new RequestThreads(max, max)
        : new RequestThreads(
            ServerPool.size(context.getEnvironment(), context.getClassLoader()) / 2,
            Integer.MAX_VALUE);
  }

  /** Slidegate declares no executor bean of its own, since Boot's would back off from it. */
  private static Continuations continuations(ApplicationContext context) {
    CallerContext callerContext = new CallerContext(context.getBeanProvider(TaskDecorator.class));
    if (!context.containsBean(EXECUTOR)) {
      return new Continuations(() -> null, callerContext);
    }
    if (!context.isTypeMatch(EXECUTOR, Executor.class)) {
      throw new SettingException(
          "The bean " + EXECUTOR + " is no Executor",
          "Declare it as one, or give it another name.");
    }
    return new Continuations(
        SingletonSupplier.of(() -> context.getBean(EXECUTOR, Executor.class)), callerContext);
  }

  private static Caller callerOf(Exchange.Finder exchanges) {
    Exchange exchange = exchanges.current();
    if (exchange == null) {
      return Caller.CODE;
    }
    return exchanges.usesReactorContext()
        ? Caller.reactiveRequest(exchange.request())
        : Caller.servletRequest(exchange.request());
  }

  @Bean
  @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
  Expressions slidegateExpressions(ConfigurableApplicationContext context) {
    return new Expressions(context.getBeanFactory(), true);
  }

  @Bean
  Rules slidegateRules(
      Settings settings,
      RegistryLifecycle lifecycle,
      Expressions expressions,
      ObjectProvider<Exchange.Finder> exchanges) {
    // The web stacks need the rules in turn.
    SingletonSupplier<Exchange.Finder> finder =
        SingletonSupplier.of(() -> exchanges.getIfAvailable(() -> Exchange.Finder.NONE));
    Rules rules =
        new Rules(
            lifecycle.registry(),
            expressions,
            settings.http().addresses(),
            () -> finder.obtain().current(),
            settings.store());
    settings.policies().forEach(rules::define);
    return rules;
  }

  private static Connection connection(
      StoreKind kind, String policy, ConfigurableApplicationContext context) {
    String bean = kind == StoreKind.JDBC ? JDBC : REDIS;
    if (context.containsBean(bean)) {
      Connection connection = context.getBean(bean, Connection.class);
      // It is the younger bean, and would be closed before the policies have sent what they owe.
      context.getBeanFactory().registerDependentBean(bean, LIFECYCLE);
      return connection;
    }
    if (kind == StoreKind.JDBC) {
      throw new SettingException(
          "Policy "
              + policy
              + " has store: jdbc, but the SQL store's auto-configuration is excluded",
          "Include it, or set another store.");
    }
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
