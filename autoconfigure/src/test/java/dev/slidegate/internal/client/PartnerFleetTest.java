package dev.slidegate.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.redis.NeedsRedis;
import dev.slidegate.internal.redis.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * Two instances on one Redis call a partner that enforces ten requests a second, in real time.
 * {@code compatibility/run partner} keeps that up for a minute.
 */
@ExtendWith(NeedsRedis.class)
@Timeout(180)
class PartnerFleetTest {
  private static final Duration RUN = Duration.ofSeconds(Long.getLong("partner.seconds", 3));
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final int IN_FLIGHT = 2;

  private final Partner partner = new Partner();
  private final Deque<Long> lastSecond = new ArrayDeque<>();
  private final AtomicInteger refusals = new AtomicInteger();
  private final Map<String, Integer> served = new ConcurrentHashMap<>();
  private volatile boolean sending = true;

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @Import(Client.Services.class)
  static class Instance {}

  /**
   * However late a request arrives, a second holds no more than 8 and those that were in flight.
   */
  private ConfigurableApplicationContext start(RedisServer redis) {
    return new SpringApplicationBuilder(Instance.class)
        .properties(redis.properties().lines().toArray(String[]::new))
        .properties(
            "spring.main.web-application-type=none",
            "spring.main.banner-mode=off",
            "spring.application.name=shop",
            "slidegate.store=redis",
            "slidegate.redis.timeout=30s",
            "slidegate.policies.partner.hosts=" + partner.host(),
            "slidegate.policies.partner.limit=8/1s, " + IN_FLIGHT + " concurrent",
            "slidegate.policies.partner.max-wait=1m")
        .registerShutdownHook(false)
        .run();
  }

  private synchronized boolean hasRoom() {
    long now = System.nanoTime();
    lastSecond.removeIf(arrival -> now - arrival >= SECOND_NANOS);
    return lastSecond.size() < 10 && lastSecond.add(now);
  }

  private void enforce(com.sun.net.httpserver.HttpExchange exchange) throws IOException {
    boolean room = hasRoom();
    refusals.addAndGet(room ? 0 : 1);
    Partner.reply(exchange, room ? 200 : 429);
  }

  private void sendFlatOut(Function<URI, String> client, String name) {
    while (sending) {
      try {
        var unused = client.apply(partner.uri("/price"));
        served.merge(name, 1, Integer::sum);
      } catch (RuntimeException e) {
        if (!String.valueOf(e.getMessage()).contains("429")) {
          throw e;
        }
      }
    }
  }

  @Test
  void theFleetStaysUnderThePartnersLimitAndHeedsItsRetryAfter() {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (partner;
        RedisServer redis = new RedisServer().start();
        ConfigurableApplicationContext first = start(redis);
        ConfigurableApplicationContext second = start(redis)) {
      partner.answer(this::enforce);
      List<CompletableFuture<Void>> senders = new ArrayList<>();
      for (Client kind : Client.values()) {
        senders.add(
            CompletableFuture.runAsync(
                () -> sendFlatOut(kind.in(first), "first " + kind), threads));
        senders.add(
            CompletableFuture.runAsync(
                () -> sendFlatOut(kind.in(second), "second " + kind), threads));
      }
      await()
          .pollDelay(RUN)
          .atMost(RUN.plusMinutes(1))
          .until(() -> served.size() == senders.size());
      assertThat(refusals).hasValue(0);
      System.out.println(
          partner.arrivalNanos.size()
              + " requests and no 429 in "
              + RUN
              + ": "
              + new TreeMap<>(served));

      CompletableFuture<Long> saidNanos = new CompletableFuture<>();
      partner.answer(
          exchange -> {
            if (saidNanos.complete(System.nanoTime())) {
              Partner.reply(exchange, 429, "Retry-After", "5");
            } else {
              enforce(exchange);
            }
          });
      long endNanos = saidNanos.join() + 5 * SECOND_NANOS;
      await()
          .pollInterval(Duration.ofMillis(1))
          .atMost(Duration.ofMinutes(1))
          .until(() -> Stream.of(first, second).allMatch(PartnerFleetTest::isPaused));
      long knownNanos = System.nanoTime();
      await().atMost(Duration.ofMinutes(1)).until(() -> arrivals(endNanos, Long.MAX_VALUE) > 0);

      System.out.println(
          arrivals(saidNanos.join(), endNanos)
              + " requests arrived during the pause, which both instances knew of after "
              + (knownNanos - saidNanos.join()) / 1_000_000
              + " ms");
      assertThat(arrivals(knownNanos, endNanos)).isLessThanOrEqualTo(IN_FLIGHT);
      sending = false;
      senders.forEach(CompletableFuture::join);
      assertThat(refusals).hasValue(0);
    } finally {
      sending = false;
      threads.shutdownNow();
    }
  }

  private static boolean isPaused(ApplicationContext instance) {
    return instance.getBean(Registry.class).limiter("partner").policy().closed().find("127.0.0.1")
        != null;
  }

  private long arrivals(long afterNanos, long beforeNanos) {
    return partner.arrivalNanos.stream()
        .filter(arrival -> arrival > afterNanos && arrival < beforeNanos)
        .count();
  }
}
