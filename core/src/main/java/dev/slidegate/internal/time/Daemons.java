package dev.slidegate.internal.time;

import java.util.concurrent.ThreadFactory;

/** Makes Slidegate's threads, which all have a name and never keep the JVM alive. */
public final class Daemons {
  private Daemons() {}

  public static ThreadFactory named(String job) {
    return task -> {
      // Started on demand by some request, whose inheritable thread locals must not outlive it.
      Thread thread = new Thread(null, task, "slidegate-" + job, 0, false);
      thread.setDaemon(true);
      return thread;
    };
  }
}
