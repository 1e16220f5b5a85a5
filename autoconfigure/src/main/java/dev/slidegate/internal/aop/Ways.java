package dev.slidegate.internal.aop;

import static java.util.Map.entry;

import dev.slidegate.internal.call.WayIn;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/**
 * Tells a method's way in by its annotations. They go by name, since their libraries may be absent.
 */
final class Ways {
  private static final String SPRING = "org.springframework.";
  private static final Map<String, WayIn> BY_ANNOTATION =
      Map.ofEntries(
          entry(SPRING + "scheduling.annotation.Scheduled", WayIn.SCHEDULED),
          entry(SPRING + "kafka.annotation.KafkaListener", WayIn.KAFKA),
          entry(SPRING + "kafka.annotation.KafkaHandler", WayIn.KAFKA),
          entry(SPRING + "kafka.annotation.DltHandler", WayIn.KAFKA),
          entry(SPRING + "jms.annotation.JmsListener", WayIn.JMS),
          entry(SPRING + "amqp.rabbit.annotation.RabbitListener", WayIn.AMQP),
          entry(SPRING + "amqp.rabbit.annotation.RabbitHandler", WayIn.AMQP),
          entry(SPRING + "messaging.handler.annotation.MessageMapping", WayIn.STOMP),
          entry(SPRING + "messaging.simp.annotation.SubscribeMapping", WayIn.STOMP),
          entry(SPRING + "ai.mcp.annotation.McpTool", WayIn.MCP_TOOL),
          entry(SPRING + "ai.tool.annotation.Tool", WayIn.TOOL));

  private Ways() {}

  static WayIn of(Method method, Class<?> beanClass, boolean asyncEnabled) {
    if (Annotations.isAsync(method, beanClass) && (asyncEnabled || !isListener(method))) {
      return WayIn.ASYNC;
    }
    if (hasParameter(method, "io.grpc.stub.StreamObserver")
        && ClassUtils.getAllInterfacesForClassAsSet(beanClass).stream()
            .anyMatch(type -> type.getName().equals(Annotations.GRPC_SERVICE))) {
      return WayIn.GRPC;
    }
    // A handler may be a tool or a scheduled job as well.
    return Annotations.isHandler(method) ? WayIn.OTHER : annotated(method);
  }

  static boolean isListener(Method method) {
    return annotated(method).isListener();
  }

  private static WayIn annotated(Method method) {
    return MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream()
        .map(found -> BY_ANNOTATION.get(found.getType().getName()))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(WayIn.OTHER);
  }

  /** Whether a listener may be given several messages at once. */
  static boolean takesBatch(WayIn way, Method method) {
    return (way == WayIn.KAFKA || way == WayIn.AMQP)
        && (Arrays.stream(method.getParameterTypes())
                .anyMatch(type -> type == Iterable.class || Collection.class.isAssignableFrom(type))
            || hasParameter(method, "org.apache.kafka.clients.consumer.ConsumerRecords"));
  }

  private static boolean hasParameter(Method method, String type) {
    return Arrays.stream(method.getParameterTypes()).anyMatch(each -> each.getName().equals(type));
  }
}
