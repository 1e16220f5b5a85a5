package dev.slidegate.autoconfigure;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.aop.LimitedMethods;
import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.WayIn;
import dev.slidegate.internal.messaging.AmqpListeners;
import dev.slidegate.internal.messaging.JmsListeners;
import dev.slidegate.internal.messaging.KafkaListeners;
import dev.slidegate.internal.messaging.ListenerSetup;
import dev.slidegate.internal.messaging.Restarts;
import dev.slidegate.internal.time.Clocks;
import jakarta.jms.Session;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;

/** The adapters for the listeners of each broker whose library is there. */
@Configuration(proxyBeanMethods = false)
final class ListenersConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(KafkaListenerEndpointRegistry.class)
  @Import(Restarts.class)
  static final class Kafka {
    @Bean
    ListenerSetup slidegateKafkaListeners(
        ObjectProvider<KafkaListenerEndpointRegistry> registries,
        LimitedMethods methods,
        CurrentExchange exchanges,
        Restarts restarts) {
      return new ListenerSetup(
          () -> methods.anyIs(WayIn.KAFKA),
          () -> registries.forEach(registry -> KafkaListeners.fit(registry, exchanges, restarts)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({JmsListenerEndpointRegistry.class, Session.class})
  static final class Jms {
    @Bean
    ListenerSetup slidegateJmsListeners(
        ObjectProvider<JmsListenerEndpointRegistry> registries,
        LimitedMethods methods,
        CurrentExchange exchanges) {
      return new ListenerSetup(
          () -> methods.anyIs(WayIn.JMS),
          () -> registries.forEach(registry -> JmsListeners.fit(registry, exchanges)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(RabbitListenerEndpointRegistry.class)
  @Import(Restarts.class)
  static final class Amqp {
    @Bean
    ListenerSetup slidegateAmqpListeners(
        ObjectProvider<RabbitListenerEndpointRegistry> registries,
        LimitedMethods methods,
        CurrentExchange exchanges,
        Restarts restarts,
        ObjectProvider<TimeSource> time) {
      return new ListenerSetup(
          () -> methods.anyIs(WayIn.AMQP),
          () ->
              registries.forEach(
                  registry ->
                      AmqpListeners.fit(
                          registry, exchanges, restarts, time.getIfAvailable(Clocks::system))));
    }
  }
}
