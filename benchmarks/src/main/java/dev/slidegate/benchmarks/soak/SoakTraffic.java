package dev.slidegate.benchmarks.soak;

import dev.slidegate.benchmarks.harness.Admission;
import dev.slidegate.benchmarks.harness.Keys;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The bookshop's part of the soak: limits by address, by API key and by failed logins. */
final class SoakTraffic {
  private static final int CLIENTS = 8;

  private final SoakClients clients;
  private final Map<String, List<Admission>> suggestions = new ConcurrentHashMap<>();

  SoakTraffic(SoakClients clients) {
    this.clients = clients;
  }

  void start() {
    clients.start(CLIENTS, this::call);
  }

  /** Half the calls come from a few addresses that exceed their limit, and half from new ones. */
  private void call(Random random) {
    String policy =
        List.of("api", "CatalogController.suggestion", "search", "stock", "json-login")
            .get(random.nextInt(5));
    HttpRequest.Builder request =
        switch (policy) {
          case "api" -> clients.to("/api/books");
          case "search" ->
              clients.to("/api/search").header("X-API-Key", "key-" + random.nextInt(20));
          case "stock" -> clients.to("/api/stock");
          case "json-login" ->
              clients
                  .to("/api/login")
                  .header("Content-Type", "application/json")
                  .POST(
                      HttpRequest.BodyPublishers.ofString(
                          random.nextBoolean()
                              ? "{\"username\":\"reader\",\"password\":\"password\"}"
                              : "{\"username\":\"writer\",\"password\":\"guess\"}"));
          default -> clients.to("/api/suggestion");
        };
    String address = Keys.address(random.nextInt(random.nextBoolean() ? 30 : 3_000_000));
    long startNanos = System.nanoTime();
    HttpResponse<String> answer = clients.send(request.header("X-Forwarded-For", address));
    if (answer.statusCode() == 200 && policy.endsWith("suggestion")) {
      suggestions
          .computeIfAbsent(address, unused -> new CopyOnWriteArrayList<>())
          .add(new Admission(startNanos, System.nanoTime()));
    }

    boolean filtered = answer.statusCode() == 429 && answer.body().contains("[\"api\"]");
    clients.count("api", filtered);
    if (!filtered && !policy.equals("api")) {
      clients.count(policy, answer.statusCode() == 429 || answer.body().startsWith("Usually"));
    }
  }

  long mostSuggestionsInAMinute() {
    return suggestions.values().stream()
        .mapToLong(each -> Admission.mostWithin(Duration.ofMinutes(1), each))
        .max()
        .orElse(0);
  }
}
