package dev.slidegate.internal.call;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Carries a caller's thread locals to the code that runs after its wait: through the application's
 * {@link TaskDecorator} beans, and through Micrometer's context propagation if that is present.
 */
public final class CallerContext implements UnaryOperator<Runnable> {
  private static final Log LOG = LogFactory.getLog(CallerContext.class);
  private static final boolean MICROMETER_PRESENT =
      ClassUtils.isPresent(
          "io.micrometer.context.ContextSnapshotFactory", CallerContext.class.getClassLoader());

  private final SingletonSupplier<List<TaskDecorator>> decorators;
  private final AtomicBoolean warned = new AtomicBoolean();

  public CallerContext(ObjectProvider<TaskDecorator> beans) {
    this.decorators =
        SingletonSupplier.of(
            () -> {
              List<TaskDecorator> all = new ArrayList<>(beans.orderedStream().toList());
              if (MICROMETER_PRESENT
                  && all.stream().noneMatch(ContextPropagatingTaskDecorator.class::isInstance)) {
                all.add(new ContextPropagatingTaskDecorator());
              }
              return all;
            });
  }

  /** A decorator that was written for requests alone must not fail a scheduled job's call. */
  @Override
  public Runnable apply(Runnable task) {
    Runnable decorated = task;
    for (TaskDecorator decorator : decorators.obtain()) {
      try {
        decorated = decorator.decorate(decorated);
      } catch (RuntimeException e) {
        if (!warned.getAndSet(true)) {
          LOG.warn(
              "A TaskDecorator failed, so a call goes on after its wait without that context. This is logged once.",
              e);
        }
      }
    }
    return decorated;
  }
}
