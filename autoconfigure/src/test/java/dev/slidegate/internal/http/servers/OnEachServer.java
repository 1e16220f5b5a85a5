package dev.slidegate.internal.http.servers;

import dev.slidegate.WindowRegistry;
import dev.slidegate.support.App;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs a class of tests against the same application on Tomcat, on Jetty, and on Netty with
 * WebFlux.
 */
@ParameterizedClass(name = "{0}")
@EnumSource(App.Server.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnEachServer {
  @Parameter App.Server server;
  App app;

  abstract App start(App.Server server);

  @BeforeParameterizedClassInvocation
  void startServer(App.Server chosen) {
    app = start(chosen);
  }

  @BeforeEach
  void forgetCounts() {
    app.bean(WindowRegistry.class).resetAll();
  }

  @AfterParameterizedClassInvocation(injectArguments = false)
  void stopServer() {
    app.close();
  }

  boolean isReactive() {
    return server == App.Server.NETTY;
  }

  /** Turns lines such as {@code api: paths=/api/** | limit=1/1m} into properties. */
  static String policies(String lines) {
    return lines
        .lines()
        .map(line -> line.split(": ", 2))
        .flatMap(
            policy ->
                Stream.of(policy[1].split(" \\| "))
                    .map(setting -> "slidegate.policies." + policy[0] + "." + setting + "\n"))
        .collect(Collectors.joining());
  }

  List<Integer> statusesOf(String... paths) {
    return Stream.of(paths).map(app::status).toList();
  }

  /** The answer to the second of two equal requests. */
  HttpResponse<String> second(String path, String... headers) {
    app.get(path, headers);
    return app.get(path, headers);
  }
}
