package dev.slidegate.internal.messaging;

import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.Delivery;
import dev.slidegate.internal.call.Exchange;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Objects;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.MessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.jms.support.JmsUtils;
import org.springframework.util.ErrorHandler;

/** Stands before one JMS container's listener, and makes a {@link Delivery} of each message. */
public final class JmsListeners implements SessionAwareMessageListener<Message> {
  private static final Log LOG = LogFactory.getLog(DefaultMessageListenerContainer.class);

  private final DefaultMessageListenerContainer container;
  private final SessionAwareMessageListener<Message> listener;
  private final CurrentExchange exchanges;

  /** Whether the container would acknowledge on receipt, and so lose a message that waits. */
  private final boolean acknowledgedEarly;

  private JmsListeners(
      DefaultMessageListenerContainer container,
      SessionAwareMessageListener<Message> listener,
      CurrentExchange exchanges) {
    this.container = container;
    this.listener = listener;
    this.exchanges = exchanges;
    int mode = container.getSessionAcknowledgeMode();
    this.acknowledgedEarly =
        !container.isSessionTransacted()
            && (mode == Session.AUTO_ACKNOWLEDGE || mode == Session.DUPS_OK_ACKNOWLEDGE);
  }

  @SuppressWarnings("unchecked") // An annotated method's adapter takes any message.
  public static void fit(JmsListenerEndpointRegistry registry, CurrentExchange exchanges) {
    for (MessageListenerContainer each : registry.getListenerContainers()) {
      if (each instanceof DefaultMessageListenerContainer container
          && container.getMessageListener() instanceof SessionAwareMessageListener<?> listener) {
        new JmsListeners(container, (SessionAwareMessageListener<Message>) listener, exchanges)
            .fit();
      }
    }
  }

  private void fit() {
    if (acknowledgedEarly) {
      container.setSessionAcknowledgeMode(Session.CLIENT_ACKNOWLEDGE);
    }
    container.setMessageListener(this);
    ErrorHandler own =
        Objects.requireNonNullElse(
            container.getErrorHandler(),
            failure -> LOG.warn("A JMS listener failed, and has no ErrorHandler", failure));
    container.setErrorHandler(
        failure -> {
          if (!PutBackException.isIn(failure)) {
            own.handleError(failure);
          }
        });
  }

  @Override
  public void onMessage(Message message, Session session) throws JMSException {
    Delivery delivery = new JmsDelivery(message);
    Exchange before = exchanges.bind(delivery);
    try {
      listener.onMessage(message, session);
    } finally {
      exchanges.bind(before);
      // As the application chose, a message that its listener fails on does not come again.
      if (acknowledgedEarly && !delivery.isPutBack() && !session.getTransacted()) {
        message.acknowledge();
      }
    }
    if (delivery.isPutBack()) {
      throw new PutBackException();
    }
  }

  private final class JmsDelivery extends Delivery {
    private final Message message;

    JmsDelivery(Message message) {
      this.message = message;
    }

    @Override
    public Object request() {
      return message;
    }

    @Override
    public @Nullable String header(String name) {
      try {
        return message.getStringProperty(name);
      } catch (JMSException e) {
        throw JmsUtils.convertJmsAccessException(e);
      }
    }

    @Override
    public boolean isStopping() {
      return !container.isRunning();
    }
  }
}
