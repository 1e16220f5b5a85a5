package dev.slidegate.autoconfigure;

import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.redis.RedisBackend;
import dev.slidegate.internal.text.SettingException;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.event.ContextStartedEvent;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Offers the Redis store on the application's connection settings. */
@AutoConfiguration(
    after = SlidegateAutoConfiguration.class,
    afterName = {
      "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
      "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration"
    })
@ConditionalOnClass(RedisConnectionFactory.class)
@ConditionalOnBean({Settings.class, RedisConnectionFactory.class})
@ImportRuntimeHints(RedisStoreAutoConfiguration.Hints.class)
final class RedisStoreAutoConfiguration {
  /** Lazy, because a connection factory is no sign that any policy uses Redis. */
  @Bean(SlidegateAutoConfiguration.REDIS)
  @Lazy
  Connection slidegateRedis(
      Settings settings,
      ObjectProvider<RedisConnectionFactory> factories,
      ConfigurableApplicationContext context) {
    String prefix = settings.redisPrefix();
    if (prefix == null) {
      throw new SettingException(
          "A policy has store: redis, but nothing tells this application's keys from another's",
          "Set spring.application.name or slidegate.redis.prefix.");
    }
    RedisConnectionFactory factory = factories.getIfUnique();
    if (factory == null) {
      throw new SettingException(
          "A policy has store: redis, but the application has several Redis connection factories",
          "Mark the one that Slidegate should use as @Primary.");
    }
    Connection connection =
        new Connection(new RedisBackend(factory, prefix, Backend.LEASE), settings.redisTimeout());
    // A context that was stopped, as the test framework does with cached ones, has a new client.
    ApplicationListener<ContextStartedEvent> resume =
        new ApplicationListener<>() {
          @Override
          public void onApplicationEvent(ContextStartedEvent event) {
            connection.resume();
          }
        };
    context.addApplicationListener(resume);
    return connection;
  }

  static final class Hints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
      hints.resources().registerPattern("dev/slidegate/internal/redis/*.lua");
      // Looked up by name, to choose the link.
      hints.reflection().registerTypeIfPresent(classLoader, "io.lettuce.core.RedisClient");
    }
  }
}
