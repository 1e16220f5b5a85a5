package dev.slidegate.internal.messaging;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.impl.NoOpLog;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.KafkaException.Level;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.SeekUtils;

/**
 * Stands before a container's error handler and its after-rollback processor. For a delivery that
 * was put back it rewinds the consumer, and all else it passes on.
 */
final class KafkaRewinds implements MethodInterceptor {
  private static final LogAccessor SILENT = new LogAccessor(new NoOpLog());

  /** The container asks its handler whether it seeks before it shows it the exception. */
  @SuppressWarnings("ThreadLocalUsage") // One for each container, on threads that end with it.
  private final ThreadLocal<Boolean> putBack = ThreadLocal.withInitial(() -> false);

  void notePutBack(boolean value) {
    putBack.set(value);
  }

  @Override
  @SuppressWarnings("unchecked") // Each of these methods takes its records first or second.
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    String method = invocation.getMethod().getName();
    if (method.equals("seeksAfterHandling") && putBack.get()) {
      return true;
    }
    List<@Nullable Object> arguments = Arrays.asList(invocation.getArguments());
    if (arguments.stream().noneMatch(PutBackException::isIn) || !putBack.get()) {
      return invocation.proceed();
    }
    Iterable<ConsumerRecord<?, ?>> records = first(arguments, Iterable.class);
    Consumer<?, ?> consumer = first(arguments, Consumer.class);
    if (invocation.getThis() instanceof AfterRollbackProcessor) {
      rewind(records, consumer);
      return null;
    }
    List<ConsumerRecord<?, ?>> all = new ArrayList<>();
    records.forEach(all::add);
    // This ends in the exception by which a container knows that nothing may be acknowledged. It is
    // silent, since a partition that was revoked cannot be rewound, and need not be.
    SeekUtils.seekOrRecover(
        new PutBackException(),
        all,
        consumer,
        first(arguments, MessageListenerContainer.class),
        false,
        (BiPredicate<ConsumerRecord<?, ?>, Exception>) (record, failure) -> false,
        SILENT,
        Level.DEBUG);
    return null;
  }

  private static <T> T first(List<@Nullable Object> arguments, Class<T> type) {
    return arguments.stream().filter(type::isInstance).map(type::cast).findFirst().orElseThrow();
  }

  /** Has the records fetched again, as far as their partitions are still this consumer's. */
  static void rewind(Iterable<? extends ConsumerRecord<?, ?>> records, Consumer<?, ?> consumer) {
    Set<TopicPartition> left = new HashSet<>(consumer.assignment());
    for (ConsumerRecord<?, ?> each : records) {
      TopicPartition partition = new TopicPartition(each.topic(), each.partition());
      if (left.remove(partition)) {
        consumer.seek(partition, each.offset());
      }
    }
  }
}
