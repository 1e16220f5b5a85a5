package dev.slidegate.internal.call;

import org.springframework.util.ClassUtils;
import reactor.core.scheduler.Schedulers;

/** Tells the threads that nothing may block, as Reactor marks them. */
public final class EventLoops {
  public static final boolean REACTOR_PRESENT =
      ClassUtils.isPresent("reactor.core.publisher.Flux", EventLoops.class.getClassLoader());

  private EventLoops() {}

  public static boolean isCurrentThread() {
    return REACTOR_PRESENT && Schedulers.isInNonBlockingThread();
  }
}
