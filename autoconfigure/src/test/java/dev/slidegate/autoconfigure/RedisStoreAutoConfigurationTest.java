package dev.slidegate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.redis.RedisBackend;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.support.Rig;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeReference;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.data.redis.connection.RedisConnectionFactory;

class RedisStoreAutoConfigurationTest {
  private final AtomicInteger connects = new AtomicInteger();
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  SlidegateAutoConfiguration.class, RedisStoreAutoConfiguration.class))
          .withPropertyValues("slidegate.policies.api.limit=1/1m");
  private final ApplicationContextRunner withFactory =
      runner.withBean("one", RedisConnectionFactory.class, this::unreachable);

  @Test
  void nothingConnectsUnlessAPolicyUsesRedis() {
    withFactory.run(context -> assertThat(context).hasNotFailed());
    withFactory
        .withPropertyValues("slidegate.store=redis", "slidegate.enabled=false")
        .run(context -> assertThat(context).hasNotFailed());
    assertThat(connects).hasValue(0);

    withFactory
        .withPropertyValues("slidegate.store=redis", "slidegate.redis.prefix=app")
        .run(context -> assertThat(context).hasNotFailed());
    assertThat(connects).hasPositiveValue();
  }

  @Test
  void redisWithoutAPrefixStopsTheStart() {
    withFactory
        .withPropertyValues("slidegate.store=redis")
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .isInstanceOf(SettingException.class)
                    .hasMessageContaining("slidegate.redis.prefix"));
  }

  @Test
  void severalFactoriesNeedAPrimary() {
    withFactory
        .withBean("other", RedisConnectionFactory.class, this::unreachable)
        .withPropertyValues("slidegate.store=redis", "slidegate.redis.prefix=app")
        .run(
            context ->
                assertThat(context).getFailure().rootCause().hasMessageContaining("@Primary"));
  }

  @Test
  void redisWithoutItsStarterStopsTheStart() {
    runner
        .withClassLoader(new FilteredClassLoader(RedisConnectionFactory.class))
        .withPropertyValues("slidegate.store=redis", "slidegate.redis.prefix=app")
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("spring-boot-starter-data-redis"));
  }

  @Test
  void aNativeImageKeepsEveryScript() throws IOException {
    RuntimeHints hints = new RuntimeHints();
    new RedisStoreAutoConfiguration.Hints().registerHints(hints, getClass().getClassLoader());
    Resource[] scripts =
        new PathMatchingResourcePatternResolver().getResources("classpath*:dev/slidegate/**/*.lua");

    assertThat(scripts)
        .isNotEmpty()
        .allMatch(
            script ->
                RuntimeHintsPredicates.resource()
                    .forResource(TypeReference.of(RedisBackend.class), script.getFilename())
                    .test(hints));
  }

  private RedisConnectionFactory unreachable() {
    return (RedisConnectionFactory)
        java.lang.reflect.Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {RedisConnectionFactory.class},
            (proxy, method, arguments) -> {
              if (method.getDeclaringClass() == Object.class) {
                return method.invoke(connects, arguments);
              }
              connects.incrementAndGet();
              throw new IllegalStateException("This factory has no server");
            });
  }

  @Test
  void aSliceCountsInMemory() {
    runner
        .withConfiguration(AutoConfigurations.of(SliceAutoConfiguration.class))
        .withPropertyValues("slidegate.store=redis")
        .run(
            context ->
                assertThat(Rig.admitted(context.getBean(WindowRegistry.class).limiter("api"), 2))
                    .isOne());
  }
}
