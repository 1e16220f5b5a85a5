package dev.slidegate.waysin;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slidegate.RateLimited;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.scheduling.annotation.Scheduled;

/** A key that a way in can never supply stops the start. */
class KeyCheckTest {
  static class Job {
    @Scheduled(fixedRate = 1000)
    @RateLimited("orders")
    public void run() {}
  }

  static class Batch {
    @KafkaListener(topics = "orders")
    @RateLimited("orders")
    public void run(List<String> orders) {}
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      KafkaOrders      | orders    | ip             | needs a client's address, but is a Kafka listener
      JmsOrders        | orders    | principal      | needs a user, but is a JMS listener
      RabbitOrders     | orders    | header:a+param:b | needs an HTTP request, but is an AMQP listener
      KeyCheckTest$Batch | orders  | header:tenant  | needs a header, but takes a batch
      KeyCheckTest$Job | orders    | header:tenant  | needs a header, but is called by the scheduler
      ChatController   | chat      | path           | needs an HTTP request, but handles messages
      QuoteService     | quotes    | param:tenant   | needs an HTTP request, but is a gRPC method
      WeatherTools     | forecasts | ip             | needs a client's address, but is an MCP tool
      """)
  void stopsTheStart(String bean, String policy, String key, String message)
      throws ClassNotFoundException {
    Class<?> type = Class.forName(getClass().getPackageName() + "." + bean);
    String properties =
        "spring.ai.mcp.server.stdio=true\nslidegate.policies." + policy + ".key=" + key;

    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Application("", properties, type, Warehouse.class).close())
        .withMessageContaining(message);
  }

  static class Tree {
    @KafkaListener(topics = "orders")
    @RateLimited("orders")
    public void run(JsonNode order) {}
  }

  static class Lines {
    @JmsListener(destination = "orders")
    @RateLimited("orders")
    public void run(List<String> lines) {}
  }

  @ParameterizedTest
  @ValueSource(classes = {Tree.class, Lines.class})
  void oneMessageHasHeadersThoughItsPayloadHasParts(Class<?> listener) {
    assertThatNoException().isThrownBy(() -> new Application("", "", listener).close());
  }
}
