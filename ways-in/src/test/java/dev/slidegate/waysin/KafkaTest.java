package dev.slidegate.waysin;

import static dev.slidegate.waysin.Application.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.slidegate.RateLimited;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.util.backoff.FixedBackOff;
import reactor.core.publisher.Mono;

class KafkaTest extends ListenerLaws {
  private static final EmbeddedKafkaBroker BROKER =
      new EmbeddedKafkaKraftBroker(1, 1)
          .brokerProperties(
              Map.of(
                  "group.min.session.timeout.ms",
                  "1000",
                  "offsets.topic.num.partitions",
                  "1",
                  "transaction.state.log.num.partitions",
                  "1",
                  "transaction.state.log.replication.factor",
                  "1",
                  "transaction.state.log.min.isr",
                  "1",
                  "log.cleaner.enable",
                  "false"));

  @BeforeAll
  static void startBroker() {
    BROKER.afterPropertiesSet();
  }

  @AfterAll
  static void stopBroker() {
    BROKER.destroy();
  }

  @BeforeEach
  void makeTopic() {
    BROKER.addTopics(new NewTopic(queue, 2, (short) 1));
  }

  static class Errors {
    @Bean
    CommonErrorHandler errorHandler(Warehouse warehouse) {
      return new DefaultErrorHandler(
          (record, failure) -> warehouse.failed(failure), new FixedBackOff(0, 0));
    }
  }

  @Override
  String library() {
    return "kafka";
  }

  @Override
  String properties() {
    return """
        orders.topic=%1$s
        spring.kafka.bootstrap-servers=%2$s
        spring.kafka.consumer.group-id=%1$s
        spring.kafka.consumer.auto-offset-reset=earliest
        spring.kafka.consumer.heartbeat-interval=200ms
        spring.kafka.consumer.properties.session.timeout.ms=4000
        spring.kafka.consumer.fetch-max-wait=50ms
        """
        .formatted(queue, BROKER.getBrokersAsString());
  }

  @Override
  List<Class<?>> beans() {
    return List.of(KafkaOrders.class, Errors.class);
  }

  @Override
  void send(String tenant, List<String> orders) {
    send(0, tenant, orders);
  }

  private void send(int partition, String tenant, List<String> orders) {
    try (Producer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", BROKER.getBrokersAsString(), "linger.ms", 1000),
            new StringSerializer(),
            new StringSerializer())) {
      for (String order : orders) {
        var unused =
            producer.send(
                new ProducerRecord<>(
                    queue,
                    partition,
                    (String) null,
                    order,
                    List.of(new RecordHeader("tenant", tenant.getBytes(UTF_8)))));
      }
    }
  }

  private long committed() throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", BROKER.getBrokersAsString()))) {
      return admin
          .listConsumerGroupOffsets(queue)
          .partitionsToOffsetAndMetadata()
          .get()
          .values()
          .stream()
          .mapToLong(OffsetAndMetadata::offset)
          .sum();
    }
  }

  @Test
  void itStaysInItsGroupPastThePollIntervalAndCommitsNothingThatWaits() throws Exception {
    send("acme", orders(0, 6));
    try (Application application =
        start(
            "spring.kafka.consumer.properties.max.poll.interval.ms=1500\nspring.kafka.consumer.enable-auto-commit=true\nspring.kafka.consumer.auto-commit-interval=100ms")) {
      awaitHeldUpAfter(application, orders(0, 3));
      Thread.sleep(2500); // The client measures its interval on a clock of its own.
      assertThat(committed()).isLessThanOrEqualTo(3);

      application.time.advance(Duration.ofSeconds(62));
      soon().until(() -> committed() == 6);
      awaitShipped(application, orders(0, 6));
      assertThat(application.complaints).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "RangeAssignor, false",
    "RangeAssignor, true",
    "CooperativeStickyAssignor, false",
    "CooperativeStickyAssignor, true"
  })
  void aRebalanceDuringAWaitRepeatsAndLosesNothing(String assignor, boolean futures)
      throws Exception {
    assumeFalse(
        futures
            && assignor.startsWith("Cooperative")
            && SpringBootVersion.getVersion().startsWith("3"),
        "Before 4.0.4, Spring for Apache Kafka waits for ever for the acks of rewound records");
    List<Class<?>> beans = futures ? List.of(Futures.class, Errors.class) : beans();
    String strategy =
        "spring.kafka.consumer.properties.partition.assignment.strategy=org.apache.kafka.clients.consumer."
            + assignor;
    send(0, "acme", orders(0, 10));
    send(1, "acme", orders(10, 20));
    try (Application first = start(strategy, beans)) {
      first.awaitWaiting("orders", 1);
      try (Application second = start(strategy, beans)) {
        second.awaitWaiting("orders", 1);
        first.limiter("orders").override("acme", "99/1m", null);
        second.limiter("orders").override("acme", "99/1m", null);

        soon().until(() -> committed() == 20);
        assertThat(
                Stream.of(first, second)
                    .flatMap(each -> each.bean(Warehouse.class).shipped.stream()))
            .containsExactlyInAnyOrderElementsOf(orders(0, 20));
        assertThat(first.bean(Warehouse.class).failures).isEmpty();
        assertThat(first.errors()).isEmpty();
      }
    }
  }

  static class Futures {
    @Autowired Warehouse warehouse;

    @KafkaListener(topics = "${orders.topic}")
    @RateLimited("orders")
    public CompletableFuture<Void> onOrder(String order) {
      warehouse.ship(order);
      return CompletableFuture.runAsync(() -> {});
    }
  }

  static class Monos {
    @Autowired Warehouse warehouse;

    @KafkaListener(topics = "${orders.topic}")
    @RateLimited("orders")
    public Mono<Void> onOrder(String order) {
      return Mono.fromRunnable(() -> warehouse.ship(order));
    }
  }

  static class Swallowing {
    @Autowired Warehouse warehouse;

    @Bean
    static KafkaListenerErrorHandler swallow(Warehouse warehouse) {
      return (message, failure) -> {
        warehouse.failed(failure);
        return "handled";
      };
    }

    @KafkaListener(topics = "${orders.topic}", errorHandler = "swallow")
    @RateLimited("orders")
    public void onOrder(String order) {
      warehouse.ship(order);
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {Futures.class, Monos.class, Swallowing.class})
  void otherKindsOfListenerLoseNothingAtShutdown(Class<?> listener) {
    send("acme", orders(0, 8));
    assertRestartGoesOnFromTheFourth("", List.of(listener));
  }

  @Test
  void norDoesOneInATransaction() {
    send("acme", orders(0, 8));
    assertRestartGoesOnFromTheFourth(
        "spring.kafka.producer.transaction-id-prefix=" + queue, List.of(KafkaOrders.class));
  }

  @Test
  void threeHundredFuturesAreAllHandledBeforeTheyAreCommitted() throws Exception {
    send("acme", orders(0, 300));
    try (Application application =
        start("slidegate.policies.orders.limit=20/1s", List.of(Futures.class))) {
      for (int done = 20; done < 300; done += 20) {
        awaitHeldUpAfter(application, orders(0, done));
        application.time.advance(Duration.ofSeconds(2));
      }
      soon().until(() -> committed() == 300);
      awaitShipped(application, orders(0, 300));
    }
  }

  @Test
  void aBatchCostsItsSizeAndShrinksUntilItFits() throws Exception {
    send("acme", orders(0, 250));
    try (Application application = start("", List.of(KafkaShipments.class, Errors.class))) {
      for (int done = 100; done < 250; done += 100) {
        awaitShipped(application, orders(0, done));
        application.awaitWaiting("shipments", 1);
        application.time.advance(Duration.ofSeconds(62));
      }
      soon().until(() -> committed() == 250);
      awaitShipped(application, orders(0, 250));
      assertThat(application.bean(Warehouse.class).failures).isEmpty();
      assertThat(application.errors()).isEmpty();
    }
  }

  static class WithFallback {
    @Autowired Warehouse warehouse;

    @KafkaListener(topics = "${orders.topic}")
    @RateLimited(value = "orders", fallback = "later")
    public void onOrder(String order) {
      warehouse.ship(order);
    }

    void later(String order) {
      warehouse.ship("later " + order);
    }
  }

  @Test
  void aFallbackTakesWhatIsRefused() {
    send("acme", orders(0, 4));
    try (Application application = start("", List.of(WithFallback.class))) {
      awaitShipped(application, List.of("order 0", "order 1", "order 2", "later order 3"));
    }
  }

  @Test
  void aCostThatCanNeverFitIsTheListenersFailure() {
    send("acme", List.of("a", "much too long", "b"));
    try (Application application = start("slidegate.policies.orders.cost=#order.length()")) {
      awaitShipped(application, List.of("a", "b"));
      assertThat(application.bean(Warehouse.class).failures)
          .singleElement()
          .asString()
          .contains("costs more than the limit ever allows");
    }
  }
}
