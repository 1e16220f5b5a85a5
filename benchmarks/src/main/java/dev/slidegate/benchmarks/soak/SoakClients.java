package dev.slidegate.benchmarks.soak;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The threads that call one sample, with their own count of what each meter should say. */
final class SoakClients {
  private static final long PAUSE_NANOS = 25_000_000;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String base;
  private final Map<String, LongAdder> expected = new ConcurrentSkipListMap<>();
  private final LongAdder requests = new LongAdder();
  private final List<CompletableFuture<Void>> threads = new ArrayList<>();
  private volatile boolean stopped;

  SoakClients(int port) {
    this.base = "http://127.0.0.1:" + port;
  }

  /** Starts threads that each repeat the step, with a seed of their own. */
  void start(int count, Consumer<Random> step) {
    for (int i = 0; i < count; i++) {
      Random random = new Random(threads.size());
      threads.add(
          CompletableFuture.runAsync(
              () -> {
                while (!stopped) {
                  step.accept(random);
                  LockSupport.parkNanos(PAUSE_NANOS);
                }
              },
              work -> new Thread(work).start()));
    }
  }

  void stop() {
    stopped = true;
    threads.forEach(CompletableFuture::join);
  }

  void count(String policy, boolean refused) {
    expected
        .computeIfAbsent(
            (refused ? "rejections" : "admissions") + "?tag=policy:" + policy,
            meter -> new LongAdder())
        .increment();
  }

  long requests() {
    return requests.sum();
  }

  List<String> metersThatDiffer() {
    return expected.entrySet().stream()
        .filter(count -> meter("slidegate." + count.getKey()) != count.getValue().sum())
        .map(Object::toString)
        .toList();
  }

  /** A meter's first measurement. */
  long meter(String nameAndTags) {
    return numberAfter("\"value\":", send(to("/actuator/metrics/" + nameAndTags)).body());
  }

  static long numberAfter(String pattern, String json) {
    Matcher number = Pattern.compile(pattern + "([\\d.E]+)").matcher(json);
    if (!number.find()) {
      throw new IllegalStateException("No " + pattern + " in " + json);
    }
    return Math.round(Double.parseDouble(number.group(1)));
  }

  HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create(base + path));
  }

  HttpResponse<String> send(HttpRequest.Builder request) {
    return send(request, HttpResponse.BodyHandlers.ofString());
  }

  <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
    HttpResponse<T> answer = client.sendAsync(request.build(), body).join();
    requests.increment();
    if (answer.statusCode() >= 500) {
      throw new IllegalStateException("The sample answered " + answer + ": " + answer.body());
    }
    return answer;
  }
}
