package dev.slidegate.sample.operations;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.sample.BookshopApplication;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/**
 * The sample, or another application, on a free port, with a clock that stands still so that no
 * window ever empties.
 */
final class RunningShop implements AutoCloseable {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final ConfigurableApplicationContext context;

  RunningShop(String... properties) {
    this(List.of(BookshopApplication.class), List.of(), properties);
  }

  RunningShop(List<Class<?>> sources, List<Object> beans, String... properties) {
    Map<String, String> settings =
        new HashMap<>(Map.of("server.port", "0", "server.shutdown", "immediate"));
    Stream.of(properties)
        .map(line -> line.split("=", 2))
        .forEach(pair -> settings.put(pair[0], pair[1]));
    context =
        new SpringApplicationBuilder(sources.toArray(Class<?>[]::new))
            .registerShutdownHook(false)
            .initializers(
                (GenericApplicationContext starting) -> {
                  if (beans.stream().noneMatch(ManualTimeSource.class::isInstance)) {
                    starting.registerBean(ManualTimeSource.class, () -> new ManualTimeSource());
                  }
                  beans.forEach(
                      bean ->
                          starting
                              .getBeanFactory()
                              .registerSingleton(bean.getClass().getName(), bean));
                })
            .run(
                settings.entrySet().stream().map(setting -> "--" + setting).toArray(String[]::new));
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  RateLimiter limiter(String policy) {
    return context.getBean(WindowRegistry.class).limiter(policy);
  }

  /** The host and port of the {@code server} or of its {@code management}. */
  String address(String of) {
    return "127.0.0.1:" + context.getEnvironment().getRequiredProperty("local." + of + ".port");
  }

  String url(String path) {
    return "http://" + address("server") + path;
  }

  /** Headers come as names and values in turn. */
  static HttpResponse<String> send(String method, String url, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url)).method(method, HttpRequest.BodyPublishers.noBody());
    for (int i = 0; i < headers.length; i += 2) {
      request.header(headers[i], headers[i + 1]);
    }
    return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  @Override
  public void close() {
    context.close();
  }
}
