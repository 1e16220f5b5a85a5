package dev.slidegate.internal.messaging;

import com.rabbitmq.client.Channel;
import dev.slidegate.TimeSource;
import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.Delivery;
import dev.slidegate.internal.call.Exchange;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The outermost advice of one RabbitMQ container, which makes a {@link Delivery} of each call.
 *
 * <p>RabbitMQ closes a channel that leaves a message unacknowledged for half an hour, and a quorum
 * queue drops a message that comes back too often. So a container whose listener has waited long
 * gives its messages back once, stays stopped until its turn, and prefetches no more.
 */
public final class AmqpListeners implements MethodInterceptor {
  private static final Log LOG = LogFactory.getLog(AmqpListeners.class);
  private static final long MAX_WAIT_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final AbstractMessageListenerContainer container;
  private final CurrentExchange exchanges;
  private final Restarts restarts;
  private final TimeSource time;
  private final AtomicBoolean resting = new AtomicBoolean();

  /** A prefetched message ages while those before it wait, so waits add up over that many. */
  private final AtomicLong waitedNanos = new AtomicLong();

  private final AtomicLong deliveries = new AtomicLong();
  private volatile int prefetch;

  private AmqpListeners(
      AbstractMessageListenerContainer container,
      CurrentExchange exchanges,
      Restarts restarts,
      TimeSource time) {
    this.container = container;
    this.exchanges = exchanges;
    this.restarts = restarts;
    this.time = time;
  }

  public static void fit(
      RabbitListenerEndpointRegistry registry,
      CurrentExchange exchanges,
      Restarts restarts,
      TimeSource time) {
    for (Object each : registry.getListenerContainers()) {
      if (each instanceof AbstractMessageListenerContainer container) {
        new AmqpListeners(container, exchanges, restarts, time).fit();
      }
    }
  }

  private void fit() {
    prefetch = Math.max(1, (Integer) read("getPrefetchCount"));
    container.setAdviceChain(
        ObjectUtils.addObjectToArray((Advice[]) read("getAdviceChain"), this, 0));
    container.shutdown(); // It applies its advice when it is initialized again, on starting.
  }

  /** A container shows these settings to its subclasses only. */
  private Object read(String getter) {
    Method method =
        Objects.requireNonNull(
            ReflectionUtils.findMethod(AbstractMessageListenerContainer.class, getter));
    ReflectionUtils.makeAccessible(method);
    return Objects.requireNonNull(ReflectionUtils.invokeMethod(method, container));
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    if (!(invocation.getArguments().length == 2
        && invocation.getArguments()[0] instanceof Channel channel)) {
      return invocation.proceed();
    }
    if (deliveries.getAndIncrement() % prefetch == 0) {
      waitedNanos.set(0);
    }
    Delivery delivery =
        new AmqpDelivery(Objects.requireNonNull(invocation.getArguments()[1]), channel);
    Exchange before = exchanges.bind(delivery);
    try {
      invocation.proceed();
    } finally {
      exchanges.bind(before);
    }
    // The broker has taken back what was on a closed channel.
    if (!delivery.isPutBack() || !channel.isOpen()) {
      return null;
    }
    if (container.isActive()
        && !Thread.currentThread().isInterrupted()
        && resting.compareAndSet(false, true)) {
      restUntilTurn(delivery);
    }
    throw requeue();
  }

  /** A container that is no longer active requeues on this, and shows it to no error handler. */
  @SuppressWarnings("removal") // Spring Boot 3 lacks its successor.
  private static RuntimeException requeue() {
    return new org.springframework.amqp.rabbit.listener.exception
        .MessageRejectedWhileStoppingException();
  }

  private synchronized void restUntilTurn(Delivery delivery) {
    LOG.info(
        "Listener "
            + container.getListenerId()
            + " has waited long for its rate limit, so it leaves its messages in the broker until its turn");
    container.stop(
        () -> {
          if (delivery.awaitTurn()) {
            resume();
          }
        });
  }

  /** Synchronized, so that it never meets a container that is still being stopped. */
  private synchronized void resume() {
    resting.set(false);
    prefetch = 1;
    container.setPrefetchCount(1);
    if (!container.isRunning()) {
      container.shutdown(); // Stopped with a callback, it would not be initialized again.
      restarts.start(container);
    }
  }

  private final class AmqpDelivery extends Delivery {
    private final Object data;
    private final Channel channel;
    private long lastNanos = time.nanos();

    AmqpDelivery(Object data, Channel channel) {
      this.data = data;
      this.channel = channel;
    }

    @Override
    public Object request() {
      return data;
    }

    @Override
    public @Nullable String header(String name) {
      Object value =
          data instanceof Message message
              ? message.getMessageProperties().getHeaders().get(name)
              : null;
      return value instanceof byte[] bytes
          ? new String(bytes, StandardCharsets.UTF_8)
          : Objects.toString(value, null);
    }

    @Override
    public boolean isStopping() {
      return !container.isActive() || !channel.isOpen();
    }

    @Override
    public boolean keepAlive() {
      long nowNanos = time.nanos();
      long sumNanos = waitedNanos.addAndGet(nowNanos - lastNanos);
      lastNanos = nowNanos;
      return sumNanos < MAX_WAIT_NANOS;
    }
  }
}
