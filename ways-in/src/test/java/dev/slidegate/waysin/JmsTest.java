package dev.slidegate.waysin;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.util.List;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;

class JmsTest extends ListenerLaws {
  private static final String URL = "tcp://127.0.0.1:" + Application.freePort();
  private static final EmbeddedActiveMQ BROKER = new EmbeddedActiveMQ();

  @BeforeAll
  static void startBroker() throws Exception {
    // A second delivery is the last, so that a listener which keeps giving back a message loses it.
    BROKER
        .setConfiguration(
            new ConfigurationImpl()
                .setPersistenceEnabled(false)
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .addAcceptorConfiguration("loopback", URL)
                .addAddressSetting("#", new AddressSettings().setMaxDeliveryAttempts(2)))
        .start();
  }

  @AfterAll
  static void stopBroker() throws Exception {
    BROKER.stop();
  }

  /** As a factory is by default, it has no transactions and acknowledges on receipt. */
  static class OwnFactory {
    @Bean
    DefaultJmsListenerContainerFactory jmsListenerContainerFactory(
        ConnectionFactory broker, Warehouse warehouse) {
      DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
      factory.setConnectionFactory(broker);
      factory.setErrorHandler(warehouse::failed);
      factory.setReceiveTimeout(100L);
      return factory;
    }
  }

  @Override
  String library() {
    return "jms";
  }

  @Override
  String properties() {
    return "orders.queue=%s\nspring.artemis.mode=native\nspring.artemis.embedded.enabled=false\nspring.artemis.broker-url=%s"
        .formatted(queue, URL);
  }

  @Override
  List<Class<?>> beans() {
    return List.of(JmsOrders.class, OwnFactory.class);
  }

  @Override
  void send(String tenant, List<String> orders) {
    try (ActiveMQConnectionFactory broker = new ActiveMQConnectionFactory(URL);
        JMSContext session = broker.createContext()) {
      orders.forEach(
          order ->
              session
                  .createProducer()
                  .setProperty("tenant", tenant)
                  .send(session.createQueue(queue), order));
    }
  }

  @Test
  void bootsTransactedContainerLosesNothingAtShutdown() {
    send("acme", orders(0, 8));
    assertRestartGoesOnFromTheFourth("", List.of(JmsOrders.class));
  }
}
