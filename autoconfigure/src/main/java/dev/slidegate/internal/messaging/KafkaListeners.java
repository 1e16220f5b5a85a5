package dev.slidegate.internal.messaging;

import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.Delivery;
import dev.slidegate.internal.call.Exchange;
import java.util.Objects;
import java.util.Properties;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.DelegatingIntroductionInterceptor;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.CollectionUtils;

/** Stands before one Kafka container's listener, and makes a {@link Delivery} of each call. */
public final class KafkaListeners implements MethodInterceptor {
  private static final Log LOG = LogFactory.getLog(KafkaListeners.class);

  private final AbstractMessageListenerContainer<?, ?> container;
  private final CurrentExchange exchanges;
  private final Restarts restarts;
  private final KafkaRewinds rewinds = new KafkaRewinds();

  private KafkaListeners(
      AbstractMessageListenerContainer<?, ?> container,
      CurrentExchange exchanges,
      Restarts restarts) {
    this.container = container;
    this.exchanges = exchanges;
    this.restarts = restarts;
  }

  public static void fit(
      KafkaListenerEndpointRegistry registry, CurrentExchange exchanges, Restarts restarts) {
    for (MessageListenerContainer each : registry.getListenerContainers()) {
      if (each instanceof AbstractMessageListenerContainer<?, ?> container) {
        new KafkaListeners(container, exchanges, restarts).fit();
      }
    }
  }

  @SuppressWarnings({"unchecked", "removal"}) // Either kind of transaction manager counts.
  private void fit() {
    ContainerProperties properties = container.getContainerProperties();
    Object listener = Objects.requireNonNull(properties.getMessageListener());
    if (listener instanceof Advised advised) {
      advised.addAdvice(0, this);
    } else {
      // A container looks through a delegating listener for the adapter that it has to set up.
      ProxyFactory factory = new ProxyFactory(listener);
      factory.addAdvice(
          new DelegatingIntroductionInterceptor(
              (DelegatingMessageListener<Object>) () -> listener));
      factory.addAdvice(this);
      properties.setMessageListener(factory.getProxy());
    }
    CommonErrorHandler handler = container.getCommonErrorHandler();
    if (handler == null
        && properties.getKafkaAwareTransactionManager() == null
        && properties.getTransactionManager() == null) {
      handler = new DefaultErrorHandler();
    }
    if (handler != null) {
      container.setCommonErrorHandler(behindRewinds(handler, CommonErrorHandler.class));
    }
    container.setAfterRollbackProcessor(
        behindRewinds(container.getAfterRollbackProcessor(), AfterRollbackProcessor.class));
    // The client would commit what is still in hand whenever a waiting listener polls.
    setConsumerProperty(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
  }

  private <T> T behindRewinds(T target, Class<T> type) {
    ProxyFactory factory = new ProxyFactory(type, rewinds);
    factory.setTarget(target);
    return type.cast(factory.getProxy());
  }

  /** In a copy, since a factory's containers may share their properties. */
  private void setConsumerProperty(String name, String value) {
    Properties shared = container.getContainerProperties().getKafkaConsumerProperties();
    Properties own = new Properties();
    CollectionUtils.mergePropertiesIntoMap(shared, own);
    own.setProperty(name, value);
    container.getContainerProperties().setKafkaConsumerProperties(own);
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    @Nullable Object[] arguments = invocation.getArguments();
    if (!invocation.getMethod().getName().equals("onMessage")
        || !(arguments[arguments.length - 1] instanceof Consumer<?, ?> consumer)) {
      return invocation.proceed();
    }
    Delivery delivery =
        new KafkaDelivery(
            Objects.requireNonNull(arguments[0]), consumer, container, this::limitBatches);
    rewinds.notePutBack(false);
    Exchange before = exchanges.bind(delivery);
    try {
      invocation.proceed();
    } finally {
      exchanges.bind(before);
    }
    if (delivery.isPutBack()) {
      rewinds.notePutBack(true);
      throw new PutBackException();
    }
    return null;
  }

  /** Only a new consumer takes another size of poll. */
  private synchronized void limitBatches(int size) {
    if (container.isRunning()) {
      LOG.info(
          "A batch of listener "
              + container.getListenerId()
              + " costs more than its rate limit ever allows, so the listener starts again with max.poll.records="
              + size);
      setConsumerProperty(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Integer.toString(size));
      container.stop(() -> restarts.start(container));
    }
  }
}
