package dev.slidegate.support;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.StringUtils;

/**
 * A real application on a real server on loopback, with a manual clock and a client for it. As a
 * static extension it is reset before each test and closed after the last.
 */
public final class App implements AutoCloseable, BeforeEachCallback, AfterAllCallback {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String SECURITY = "org.springframework.boot.security.autoconfigure.";
  private static final String WITHOUT_SECURITY =
      Stream.of(
              "SecurityAutoConfiguration",
              "UserDetailsServiceAutoConfiguration",
              "web.servlet.ServletWebSecurityAutoConfiguration",
              "web.servlet.SecurityFilterAutoConfiguration",
              "actuate.web.servlet.ManagementWebSecurityAutoConfiguration",
              "ReactiveUserDetailsServiceAutoConfiguration",
              "web.reactive.ReactiveWebSecurityAutoConfiguration",
              "actuate.web.reactive.ReactiveManagementWebSecurityAutoConfiguration")
          .collect(Collectors.joining("," + SECURITY, SECURITY, ""));

  private static final String RIVAL =
      "org.springframework.boot.%1$s.autoconfigure.%2$s.%3$sWebServerAutoConfiguration,"
          + "org.springframework.boot.%1$s.autoconfigure.actuate.web.server.%3$sManagementContextAutoConfiguration";

  /** Among the properties, this turns Spring Security on. */
  public static final String WITH_SECURITY = "# with Spring Security\n";

  /** The servers, each with the web stack that it runs. */
  public enum Server {
    TOMCAT("servlet", "Jetty"),
    JETTY("servlet", "Tomcat"),
    NETTY("reactive", "Jetty", "Tomcat");

    private final String stack;
    private final String rivals;

    Server(String stack, String... rivals) {
      this.stack = stack;
      this.rivals =
          Stream.of(rivals)
              .map(
                  name ->
                      RIVAL.formatted(
                          name.toLowerCase(Locale.ROOT),
                          stack,
                          name + StringUtils.capitalize(stack)))
              .collect(Collectors.joining(","));
    }
  }

  public final ManualTimeSource time = new ManualTimeSource();
  public final ConfigurableApplicationContext context;

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class Base {}

  /** Takes the lines of a properties file, and the classes to make beans of. */
  public App(String properties, Class<?>... beans) {
    this(Server.TOMCAT, properties, beans);
  }

  public App(Server server, String properties, Class<?>... beans) {
    this(server, properties, starting -> {}, beans);
  }

  public App(
      Server server,
      String properties,
      Consumer<GenericApplicationContext> more,
      Class<?>... beans) {
    context =
        new SpringApplicationBuilder(beans)
            .sources(Base.class)
            .properties(
                "server.port=0",
                "server.address=127.0.0.1",
                "server.shutdown=immediate",
                "spring.main.banner-mode=off",
                "spring.main.web-application-type=" + server.stack,
                "spring.mustache.check-template-location=false",
                "spring.autoconfigure.exclude="
                    + server.rivals
                    + (properties.contains(WITH_SECURITY) ? "" : "," + WITHOUT_SECURITY))
            .properties(
                properties
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .toArray(String[]::new))
            .registerShutdownHook(false)
            .initializers(
                (GenericApplicationContext starting) ->
                    starting.registerBean(ManualTimeSource.class, () -> time))
            .initializers((GenericApplicationContext starting) -> more.accept(starting))
            .run();
  }

  public <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  public RateLimiter limiter(String policy) {
    return bean(WindowRegistry.class).limiter(policy);
  }

  /** The sum of a meter's first measurement, over all that have these tags. */
  public double meter(String name, String policy, String... tags) {
    return bean(MeterRegistry.class)
        .get("slidegate." + name)
        .tag("policy", policy)
        .tags(tags)
        .meters()
        .stream()
        .mapToDouble(meter -> meter.measure().iterator().next().getValue())
        .sum();
  }

  public int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  /** Headers come as names and values in turn. */
  public HttpResponse<String> get(String path, String... headers) {
    return send("GET", path, "", headers);
  }

  public int status(String path, String... headers) {
    return get(path, headers).statusCode();
  }

  /** The statuses of the same request, sent several times. */
  public List<Integer> statuses(int times, String path, String... headers) {
    return IntStream.range(0, times).mapToObj(unused -> status(path, headers)).toList();
  }

  public HttpResponse<String> send(String method, String path, String body, String... headers) {
    return sendAsync(method, path, body, headers).join();
  }

  public CompletableFuture<HttpResponse<String>> sendAsync(
      String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path))
            .timeout(Duration.ofSeconds(30))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    for (int i = 0; i < headers.length; i += 2) {
      request.header(headers[i], headers[i + 1]);
    }
    return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  /** The status of a request whose path no HTTP client would send as it is. */
  public int rawStatus(String path) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port())) {
      socket
          .getOutputStream()
          .write(("GET " + path + " HTTP/1.0\r\n\r\n").getBytes(StandardCharsets.ISO_8859_1));
      return Integer.parseInt(
          new String(socket.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1)
              .substring(9, 12));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Sends a request's head, such as {@code GET /x} and its header lines, and leaves the rest open.
   */
  public Socket open(String methodAndPath, String... lines) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port());
    socket.setSoTimeout(30_000);
    String head =
        methodAndPath
            + " HTTP/1.1\r\nHost: localhost\r\n"
            + Stream.of(lines).map(line -> line + "\r\n").collect(Collectors.joining())
            + "\r\n";
    socket.getOutputStream().write(head.getBytes(StandardCharsets.ISO_8859_1));
    return socket;
  }

  /** All lines of a header, joined, or null. */
  public static String header(HttpResponse<?> response, String name) {
    List<String> lines = response.headers().allValues(name);
    return lines.isEmpty() ? null : String.join(", ", lines);
  }

  @Override
  public void beforeEach(ExtensionContext test) {
    bean(WindowRegistry.class).resetAll();
  }

  @Override
  public void afterAll(ExtensionContext tests) {
    close();
  }

  @Override
  public void close() {
    context.close();
  }
}
