package dev.slidegate.internal.messaging;

import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.Lifecycle;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Starts a container again that was stopped for a limit's sake, unless the application is ending.
 */
public final class Restarts implements ApplicationListener<ContextClosedEvent> {
  private final ApplicationContext context;
  private boolean closing;

  public Restarts(ApplicationContext context) {
    this.context = context;
  }

  synchronized void start(Lifecycle container) {
    if (!closing) {
      container.start();
    }
  }

  @Override
  public synchronized void onApplicationEvent(ContextClosedEvent event) {
    closing |= event.getApplicationContext() == context;
  }
}
