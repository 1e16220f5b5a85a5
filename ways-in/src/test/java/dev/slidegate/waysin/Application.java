package dev.slidegate.waysin;

import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionFactory;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;

/**
 * An application with a manual clock, and of the many libraries here only those that a test names.
 */
final class Application implements AutoCloseable {
  private static final List<String> SUBJECTS =
      List.of(
          "kafka",
          "jms",
          "amqp|rabbit",
          "graphql",
          "grpc",
          "\\.ai\\.",
          "springdoc",
          "security",
          "jdbc|sql",
          "websocket");

  static {
    // Boot would otherwise remove the appender of every application that is still running.
    System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");
  }

  final ManualTimeSource time = new ManualTimeSource();
  final ConfigurableApplicationContext context;

  /** The warnings and errors of all applications since this one started. */
  final List<String> complaints = new CopyOnWriteArrayList<>();

  private final Logger log = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private final AppenderBase<ILoggingEvent> appender =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          if (event.getLevel().isGreaterOrEqual(Level.WARN)) {
            complaints.add(event.getLevel() + " " + event.getFormattedMessage());
          }
        }
      };

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class Base {}

  /** Takes the libraries to configure, the lines of a properties file, and the beans' classes. */
  Application(String libraries, String properties, Class<?>... beans) {
    List<Pattern> unwanted =
        SUBJECTS.stream()
            .map(Pattern::compile)
            .filter(subject -> !subject.matcher(libraries).find())
            .toList();
    String excluded =
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
            .filter(
                name ->
                    unwanted.stream()
                        .anyMatch(
                            subject ->
                                subject
                                    .matcher(
                                        name.toLowerCase(Locale.ROOT)
                                            .replace(
                                                "graphql",
                                                libraries.contains("graphql") ? "" : "graphql"))
                                    .find()))
            .collect(Collectors.joining(","));
    context =
        new SpringApplicationBuilder(beans)
            .sources(Base.class)
            .properties(
                "spring.config.name=ways-in",
                "spring.main.web-application-type=none",
                "spring.main.banner-mode=off",
                "server.port=0",
                "server.address=127.0.0.1",
                "server.shutdown=immediate",
                "spring.autoconfigure.exclude=" + excluded)
            .registerShutdownHook(false)
            .initializers(
                (GenericApplicationContext starting) ->
                    starting.registerBean(ManualTimeSource.class, () -> time))
            .run(
                properties
                    .lines()
                    .filter(line -> !line.isBlank())
                    .map(line -> "--" + line)
                    .toArray(String[]::new));
    appender.start();
    log.addAppender(appender);
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  RateLimiter limiter(String policy) {
    return bean(WindowRegistry.class).limiter(policy);
  }

  int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  double gauge(String name, String policy) {
    return bean(MeterRegistry.class).get("slidegate." + name).tag("policy", policy).gauge().value();
  }

  void awaitWaiting(String policy, int callers) {
    soon().until(() -> gauge("queue.waiting", policy) == callers);
  }

  List<String> errors() {
    return complaints.stream().filter(line -> line.startsWith("ERROR")).toList();
  }

  static boolean isBoot3() {
    return SpringBootVersion.getVersion().startsWith("3.");
  }

  static ConditionFactory soon() {
    return await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(60));
  }

  static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    context.close();
    log.detachAppender(appender);
  }
}
