package dev.slidegate.waysin;

import static dev.slidegate.waysin.Application.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.slidegate.RateLimited;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.AbstractRabbitListenerContainerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Bean;

class RabbitTest extends ListenerLaws {
  private static RabbitServer broker;

  @BeforeAll
  static void startBroker(@TempDir Path folder) throws IOException {
    RabbitServer.assumeInstalled();
    broker = new RabbitServer(folder);
    broker.awaitReady();
  }

  @AfterAll
  static void stopBroker() {
    if (broker != null) {
      broker.close();
    }
  }

  /** It stands where a retry with a dead-letter queue does, and swallows every failure. */
  static class Recovery {
    @Bean
    static BeanPostProcessor recovery(ObjectProvider<Warehouse> warehouse) {
      MethodInterceptor recover =
          invocation -> {
            try {
              return invocation.proceed();
            } catch (RuntimeException e) {
              warehouse.getObject().failed(e);
              return null;
            }
          };
      return new BeanPostProcessor() {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
          if (bean instanceof AbstractRabbitListenerContainerFactory<?> factory) {
            factory.setAdviceChain(recover);
            factory.setErrorHandler(failure -> warehouse.getObject().failed(failure));
          }
          return bean;
        }
      };
    }
  }

  @Override
  String library() {
    return "amqp";
  }

  @Override
  String properties() {
    return """
        orders.queue=%s
        spring.rabbitmq.addresses=127.0.0.1:%d
        spring.rabbitmq.listener.simple.default-requeue-rejected=false
        spring.rabbitmq.listener.direct.default-requeue-rejected=false
        """
        .formatted(queue, broker.clients.getPort());
  }

  @Override
  List<Class<?>> beans() {
    return List.of(RabbitOrders.class, Recovery.class);
  }

  @Override
  void send(String tenant, List<String> orders) throws Exception {
    try (Connection connection = broker.clients.newConnection();
        Channel channel = connection.createChannel()) {
      channel.queueDeclare(queue, true, false, false, Map.of());
      channel.confirmSelect();
      AMQP.BasicProperties properties =
          new AMQP.BasicProperties.Builder()
              .contentType("text/plain")
              .headers(Map.of("tenant", tenant))
              .build();
      for (String order : orders) {
        channel.basicPublish("", queue, properties, order.getBytes(UTF_8));
      }
      channel.waitForConfirmsOrDie();
    }
  }

  private int ready() throws Exception {
    try (Connection connection = broker.clients.newConnection();
        Channel channel = connection.createChannel()) {
      return channel.queueDeclarePassive(queue).getMessageCount();
    }
  }

  @Test
  void theDirectContainerLosesNothingAtShutdown() throws Exception {
    send("acme", orders(0, 8));
    assertRestartGoesOnFromTheFourth("spring.rabbitmq.listener.type=direct", beans());
  }

  @ParameterizedTest
  @ValueSource(strings = {"simple", "direct"})
  void aLongWaitLeavesNoMessageUnacknowledged(String type) throws Exception {
    send("acme", orders(0, 8));
    try (Application application =
        start("slidegate.policies.orders.limit=3/1d\nspring.rabbitmq.listener.type=" + type)) {
      awaitHeldUpAfter(application, orders(0, 3));
      assertThat(ready()).isZero();

      application.time.advance(Duration.ofMinutes(11));
      soon().until(() -> ready() == 5);
      application.awaitWaiting("orders", 1);

      application.limiter("orders").reset("acme");
      awaitHeldUpAfter(application, orders(0, 6));
      assertThat(ready()).as("all but the one that waits").isOne();
      assertThat(application.bean(Warehouse.class).failures).isEmpty();
      assertThat(application.errors()).allMatch(line -> isContainersOwn(line, type));
    }
  }

  static class Batches {
    @Autowired Warehouse warehouse;

    @RabbitListener(queues = "${orders.queue}", batch = "true")
    @RateLimited(value = "orders", key = "global", cost = "#orders.size()")
    public void onOrders(List<String> orders) {
      orders.forEach(warehouse::ship);
    }
  }

  @Test
  void aBatchCostsItsSize() throws Exception {
    send("acme", orders(0, 8));
    assertRestartGoesOnFromTheFourth(
        "spring.rabbitmq.listener.simple.consumer-batch-enabled=true\nspring.rabbitmq.listener.simple.batch-size=3",
        List.of(Batches.class, Recovery.class));
  }
}
