package dev.slidegate.compatibility.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.WindowRegistry;
import dev.slidegate.compatibility.LocalRedis;
import dev.slidegate.compatibility.Shop;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Mono;

/** BlockHound watches the event loops while requests are admitted, kept waiting and refused. */
class EventLoopTest {
  /** Each blocking call under Slidegate's code, but for the loading of a class. */
  private static final List<Throwable> BLOCKED = new CopyOnWriteArrayList<>();

  @RestController
  static class Api {
    @GetMapping({"/filtered/{id}", "/paced", "/places"})
    Mono<String> filtered() {
      return Mono.just("ok");
    }

    @GetMapping("/mono")
    @RateLimited("annotated")
    Mono<String> mono() {
      return Mono.just("ok");
    }

    @GetMapping("/plain")
    @RateLimited("annotated")
    String plain() {
      return "ok";
    }

    @GetMapping("/blocking")
    Mono<String> blocking() {
      LockSupport.parkNanos(1);
      return Mono.just("ok");
    }
  }

  @BeforeAll
  static void watch() {
    BlockHound.install(
        builder ->
            builder.blockingMethodCallback(
                method -> {
                  Throwable call = new Throwable(method.toString());
                  if (Stream.of(call.getStackTrace())
                      .noneMatch(frame -> frame.getMethodName().equals("loadClass"))) {
                    BLOCKED.add(call);
                  }
                }));
  }

  @BeforeEach
  void forget() {
    BLOCKED.clear();
  }

  private static ConfigurableApplicationContext start(String... more) {
    return Shop.start(
        List.of(Api.class),
        Stream.concat(
                Stream.of(more),
                Stream.of(
                        "filtered.paths=/filtered/{id}",
                        "filtered.limit=2/1h",
                        "filtered.key=path:id",
                        "filtered.count=#status == 200",
                        "paced.paths=/paced",
                        "paced.limit=1/50ms",
                        "paced.key=ip",
                        "paced.max-wait=10s",
                        "places.paths=/places",
                        "places.limit=2 concurrent",
                        "places.key=ip",
                        "places.max-wait=10s",
                        "annotated.limit=2/1h",
                        "annotated.key=path")
                    .map("slidegate.policies."::concat))
            .toArray(String[]::new));
  }

  private static List<Integer> traffic(ConfigurableApplicationContext app) {
    return Stream.of("/filtered/07", "/paced", "/places", "/mono", "/plain")
        .flatMap(
            path ->
                Stream.of("*/*", "*/*", "*/*", "text/html,application/xhtml+xml")
                    .map(accept -> Shop.get(app, path, "Accept", accept).statusCode()))
        .toList();
  }

  private static List<String> blockedInSlidegate() {
    return BLOCKED.stream()
        .map(call -> Arrays.toString(call.getStackTrace()))
        .filter(trace -> trace.contains("dev.slidegate.internal."))
        .toList();
  }

  @Test
  void aBlockingHandlerIsNoticed() {
    try (ConfigurableApplicationContext app = start()) {
      Shop.get(app, "/blocking");
      assertThat(BLOCKED)
          .anyMatch(call -> Arrays.toString(call.getStackTrace()).contains("Api.blocking"));
    }
  }

  @Test
  void nothingBlocksInMemory() {
    try (ConfigurableApplicationContext app = start()) {
      assertThat(traffic(app)).containsOnly(200, 429);
      assertThat(blockedInSlidegate()).isEmpty();
    }
  }

  @Test
  void norOnRedisHealthyOrFrozen() throws IOException, InterruptedException {
    try (LocalRedis redis = new LocalRedis();
        ConfigurableApplicationContext app =
            start(
                "slidegate.store=redis",
                "slidegate.redis.timeout=2s",
                "spring.application.name=shop",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redis.port())) {
      assertThat(traffic(app)).containsOnly(200, 429);
      assertThat(app.getBean(WindowRegistry.class).limiter("filtered").usage("07").degraded())
          .isFalse();
      redis.freeze();
      assertThat(traffic(app)).isSubsetOf(200, 429);
      assertThat(Shop.get(app, "/places").statusCode()).isEqualTo(200);
      assertThat(app.getBean(WindowRegistry.class).limiter("filtered").usage("07").degraded())
          .isTrue();
      assertThat(blockedInSlidegate()).isEmpty();
    }
  }
}
