package dev.slidegate.autoconfigure;

import dev.slidegate.internal.admission.Registry;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;

/** Ties the registry's waiters and threads to the life of one application context. */
final class RegistryLifecycle implements ApplicationListener<ContextClosedEvent>, AutoCloseable {
  private final Registry registry;
  private final ApplicationContext context;

  RegistryLifecycle(Registry registry, ApplicationContext context) {
    this.registry = registry;
    this.context = context;
  }

  Registry registry() {
    return registry;
  }

  /** The event comes before the web server and listener containers wait for their threads. */
  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (event.getApplicationContext() == context) {
      registry.dismissWaiters();
    }
  }

  @Override
  public void close() {
    registry.close();
  }
}
