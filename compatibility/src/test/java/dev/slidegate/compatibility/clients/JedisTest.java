package dev.slidegate.compatibility.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.compatibility.LocalRedis;
import dev.slidegate.compatibility.Shop;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** A pooled connection that is closed twice comes back on database 0. */
class JedisTest {

  @Test
  void resetAllLeavesTheApplicationsConnectionsOnTheirDatabase() throws IOException {
    try (LocalRedis redis = new LocalRedis();
        ConfigurableApplicationContext app =
            Shop.start(
                List.of(),
                "spring.data.redis.client-type=jedis",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redis.port(),
                "spring.data.redis.database=3",
                "slidegate.redis.prefix=shop",
                "slidegate.redis.timeout=30s",
                "slidegate.policies.shared.store=redis",
                "slidegate.policies.shared.on-store-failure=deny",
                "slidegate.policies.shared.limit=1/1h")) {
      assertThat(app.getBean(JedisConnectionFactory.class).getClientConfiguration().isUsePooling())
          .isTrue();
      StringRedisTemplate own = app.getBean(StringRedisTemplate.class);
      own.opsForValue().set("own", "kept");
      WindowRegistry registry = app.getBean(WindowRegistry.class);
      RateLimiter limiter = registry.limiter("shared");

      for (int round = 0; round < 3; round++) {
        assertThat(IntStream.range(0, 2).mapToObj(call -> limiter.tryAcquire("k").allowed()))
            .containsExactly(true, false);
        registry.resetAll();
        assertThat(IntStream.range(0, 64).parallel().mapToObj(read -> own.opsForValue().get("own")))
            .containsOnly("kept");
      }
    }
  }
}
