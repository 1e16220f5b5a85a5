package dev.slidegate.internal.messaging;

import dev.slidegate.internal.call.Delivery;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * A record or a batch. While its listener waits, the consumer goes on polling with every partition
 * paused, so it stays in its group and fetches nothing.
 */
final class KafkaDelivery extends Delivery {
  private final Object data;
  private final Consumer<?, ?> consumer;
  private final MessageListenerContainer container;
  private final IntConsumer batchLimit;

  /** Takes a record, a list of them or a whole poll. */
  KafkaDelivery(
      Object data,
      Consumer<?, ?> consumer,
      MessageListenerContainer container,
      IntConsumer batchLimit) {
    this.data = data;
    this.consumer = consumer;
    this.container = container;
    this.batchLimit = batchLimit;
  }

  @Override
  public Object request() {
    return data;
  }

  @Override
  public @Nullable String header(String name) {
    Header header =
        data instanceof ConsumerRecord<?, ?> one ? one.headers().lastHeader(name) : null;
    return header == null || header.value() == null
        ? null
        : new String(header.value(), StandardCharsets.UTF_8);
  }

  @Override
  public boolean isStopping() {
    return !container.isRunning();
  }

  /** False once a rebalance has taken a partition, whose records in hand are now another's. */
  @Override
  public boolean keepAlive() {
    Set<TopicPartition> assigned = Set.copyOf(consumer.assignment());
    Set<TopicPartition> flowing = new HashSet<>(assigned);
    flowing.removeAll(consumer.paused());
    consumer.pause(flowing);
    try {
      // Only a partition that is assigned during this very poll can give records.
      KafkaRewinds.rewind(consumer.poll(Duration.ZERO), consumer);
      return consumer.paused().containsAll(assigned);
    } catch (KafkaException e) {
      return false; // The container's own next poll meets what lasts of it.
    } finally {
      flowing.retainAll(consumer.assignment());
      consumer.resume(flowing);
    }
  }

  @Override
  public boolean shrinkTo(double part) {
    int size =
        data instanceof List<?> list
            ? list.size()
            : data instanceof ConsumerRecords<?, ?> poll ? poll.count() : 1;
    if (size <= 1) {
      return false;
    }
    batchLimit.accept(Math.max(1, Math.min(size - 1, (int) (size * part + 1e-9))));
    return true;
  }
}
