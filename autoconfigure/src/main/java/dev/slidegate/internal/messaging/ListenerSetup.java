package dev.slidegate.internal.messaging;

import java.util.function.BooleanSupplier;
import org.springframework.context.SmartLifecycle;

/** Fits a broker's listener containers once, after they are made and before they start. */
public final class ListenerSetup implements SmartLifecycle {
  private final BooleanSupplier needed;
  private final Runnable setup;
  private boolean done;

  /** Takes what tells, once all beans are read, whether any listener of that broker is limited. */
  public ListenerSetup(BooleanSupplier needed, Runnable setup) {
    this.needed = needed;
    this.setup = setup;
  }

  @Override
  public synchronized void start() {
    if (!done && needed.getAsBoolean()) {
      setup.run();
    }
    done = true;
  }

  @Override
  public void stop() {}

  @Override
  public boolean isRunning() {
    return false;
  }

  @Override
  public int getPhase() {
    return Integer.MIN_VALUE;
  }
}
