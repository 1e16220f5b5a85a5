package dev.slidegate.internal.config;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** The number of threads with which the web server answers requests. */
public final class ServerPool {
  private static final int USUAL_SIZE = 200;

  private ServerPool() {}

  /** Boot chooses the first of these servers that is present. Their properties' classes moved. */
  public static int size(Environment environment, @Nullable ClassLoader classes) {
    Binder properties = Binder.get(environment);
    if (ClassUtils.isPresent("org.apache.catalina.startup.Tomcat", classes)) {
      return positive(properties, "server.tomcat.threads.max", USUAL_SIZE);
    }
    if (ClassUtils.isPresent("org.eclipse.jetty.server.Server", classes)) {
      return positive(properties, "server.jetty.threads.max", USUAL_SIZE);
    }
    if (ClassUtils.isPresent("io.undertow.Undertow", classes)) {
      int io =
          positive(
              properties,
              "server.undertow.threads.io",
              Math.max(2, Runtime.getRuntime().availableProcessors()));
      return positive(properties, "server.undertow.threads.worker", 8 * io);
    }
    return USUAL_SIZE;
  }

  private static int positive(Binder properties, String name, int otherwise) {
    int value = properties.bind(name, Integer.class).orElse(0);
    return value > 0 ? value : otherwise;
  }
}
