package dev.slidegate.compatibility.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.compatibility.Shop;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** On virtual threads no pool bounds the waiting requests, so max-memory has to. */
@EnabledForJreRange(minVersion = 21)
class WaitingFloodTest {
  private static final int REQUESTS = 4000;
  private static final int BATCH = 100;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** The server, with every key at its limit. It writes its port to the file that it is given. */
  public static final class Server {
    private Server() {}

    public static void main(String[] arguments) throws IOException {
      ConfigurableApplicationContext app =
          Shop.start(
              List.of(Books.class),
              "spring.threads.virtual.enabled=true",
              "slidegate.policies.api.paths=/api/**",
              "slidegate.policies.api.key=param:user",
              "slidegate.policies.api.limit=1/1h",
              "slidegate.policies.api.max-wait=1h");
      RateLimiter limiter = app.getBean(WindowRegistry.class).limiter("api");
      IntStream.range(0, REQUESTS).forEach(user -> limiter.acquire(Integer.toString(user)));
      Files.writeString(
          Path.of(arguments[0]), app.getEnvironment().getRequiredProperty("local.server.port"));
    }
  }

  @Test
  void thousandsOfWaitersGetQuickRefusalsOnASmallHeap(@TempDir Path folder) throws IOException {
    Path port = Files.createFile(folder.resolve("port"));
    Process server =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Server.class.getName(),
                port.toString())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      await().atMost(Duration.ofMinutes(2)).until(() -> Files.size(port) > 0);
      String base = "http://127.0.0.1:" + Files.readString(port);
      List<CompletableFuture<HttpResponse<String>>> requests = new ArrayList<>();
      while (requests.size() < REQUESTS) {
        for (int i = 0; i < BATCH; i++) {
          requests.add(get(base + "/api/books?user=" + requests.size()));
        }
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () ->
                    requests.stream().filter(Future::isDone).count() + waiting(base)
                        == requests.size());
      }

      assertThat(waiting(base)).isBetween(BATCH, REQUESTS / 4);
      assertThat(requests)
          .filteredOn(Future::isDone)
          .allMatch(request -> request.join().statusCode() == 429);
      assertThat(get(base + "/annotated").join().statusCode()).isEqualTo(200);
    } finally {
      server.destroyForcibly();
    }
  }

  private int waiting(String base) {
    return JsonPath.<Double>read(
            get(base + "/actuator/metrics/slidegate.queue.waiting").join().body(),
            "measurements[0].value")
        .intValue();
  }

  private CompletableFuture<HttpResponse<String>> get(String url) {
    return client.sendAsync(
        HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
  }
}
