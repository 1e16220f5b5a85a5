package dev.slidegate.benchmarks;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Mixed requests to the sample, with the clients' own count of what each meter should say. */
final class SoakTraffic {
  private static final int CLIENTS = 8;
  private static final long PAUSE_NANOS = 25_000_000;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String base;
  private final Map<String, LongAdder> expected = new ConcurrentSkipListMap<>();
  private final Map<String, List<Admission>> suggestions = new ConcurrentHashMap<>();
  private final LongAdder requests = new LongAdder();
  private final List<CompletableFuture<Void>> clients = new ArrayList<>();
  private volatile boolean stopped;

  SoakTraffic(int port) {
    this.base = "http://127.0.0.1:" + port;
  }

  void start() {
    for (int seed = 0; seed < CLIENTS; seed++) {
      Random random = new Random(seed);
      clients.add(
          CompletableFuture.runAsync(
              () -> {
                while (!stopped) {
                  call(random);
                  LockSupport.parkNanos(PAUSE_NANOS);
                }
              },
              work -> new Thread(work).start()));
    }
  }

  void stop() {
    stopped = true;
    clients.forEach(CompletableFuture::join);
  }

  /** Half the calls come from a few addresses that exceed their limit, and half from new ones. */
  private void call(Random random) {
    String policy =
        List.of("api", "CatalogController.suggestion", "search", "stock", "json-login")
            .get(random.nextInt(5));
    HttpRequest.Builder request =
        switch (policy) {
          case "api" -> to("/api/books");
          case "search" -> to("/api/search").header("X-API-Key", "key-" + random.nextInt(20));
          case "stock" -> to("/api/stock");
          case "json-login" ->
              to("/api/login")
                  .header("Content-Type", "application/json")
                  .POST(
                      HttpRequest.BodyPublishers.ofString(
                          random.nextBoolean()
                              ? "{\"username\":\"reader\",\"password\":\"password\"}"
                              : "{\"username\":\"writer\",\"password\":\"guess\"}"));
          default -> to("/api/suggestion");
        };
    String address = Keys.address(random.nextInt(random.nextBoolean() ? 30 : 3_000_000));
    long startNanos = System.nanoTime();
    HttpResponse<String> answer = send(request.header("X-Forwarded-For", address));
    if (answer.statusCode() == 200 && policy.endsWith("suggestion")) {
      suggestions
          .computeIfAbsent(address, unused -> new CopyOnWriteArrayList<>())
          .add(new Admission(startNanos, System.nanoTime()));
    }
    requests.increment();
    if (answer.statusCode() >= 500) {
      throw new IllegalStateException(
          "The sample answered " + answer.statusCode() + ": " + answer.body());
    }
    boolean filtered = answer.statusCode() == 429 && answer.body().contains("[\"api\"]");
    count("api", filtered);
    if (!filtered && !policy.equals("api")) {
      count(policy, answer.statusCode() == 429 || answer.body().startsWith("Usually"));
    }
  }

  private void count(String policy, boolean refused) {
    expected
        .computeIfAbsent(
            (refused ? "rejections" : "admissions") + "?tag=policy:" + policy,
            meter -> new LongAdder())
        .increment();
  }

  long mostSuggestionsInAMinute() {
    return suggestions.values().stream()
        .mapToLong(each -> Admission.mostWithin(Duration.ofMinutes(1), each))
        .max()
        .orElse(0);
  }

  long requests() {
    return requests.sum();
  }

  List<String> countsThatDiffer() {
    return expected.entrySet().stream()
        .filter(count -> meter("slidegate." + count.getKey()) != count.getValue().doubleValue())
        .map(Object::toString)
        .toList();
  }

  /** A meter's first measurement. */
  double meter(String nameAndTags) {
    return Double.parseDouble(
        send(to("/actuator/metrics/" + nameAndTags))
            .body()
            .replaceAll(".*?\"value\":([^,}]+).*", "$1"));
  }

  private HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create(base + path));
  }

  private HttpResponse<String> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }
}
