package dev.slidegate.sample.operations;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A load balancer on loopback, which gives each request to the next instance and can hold a write
 * back.
 */
final class RoundRobin implements AutoCloseable {
  private static final List<String> PASSED =
      List.of("Accept", "Content-Type", "Cookie", "X-XSRF-TOKEN", "Slidegate-Csrf", "Set-Cookie");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicInteger turn = new AtomicInteger();
  private final HttpServer server;
  private final List<RunningShop> instances;
  private volatile CompletableFuture<Void> writesPass = CompletableFuture.completedFuture(null);

  RoundRobin(RunningShop... instances) throws IOException {
    this.instances = List.of(instances);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::pass);
    server.start();
  }

  String url(String path) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + path;
  }

  void holdWrites() {
    writesPass = new CompletableFuture<>();
  }

  void releaseWrites() {
    writesPass.complete(null);
  }

  private void pass(HttpExchange exchange) throws IOException {
    try (exchange) {
      RunningShop next = instances.get(turn.getAndIncrement() % instances.size());
      HttpRequest.Builder request =
          HttpRequest.newBuilder(URI.create(next.url(exchange.getRequestURI().toString())))
              .method(
                  exchange.getRequestMethod(),
                  HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()));
      PASSED.forEach(
          name ->
              exchange
                  .getRequestHeaders()
                  .getOrDefault(name, List.of())
                  .forEach(value -> request.header(name, value)));
      if (!exchange.getRequestMethod().equals("GET")) {
        writesPass.join();
      }
      HttpResponse<byte[]> response =
          client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray()).join();
      PASSED.forEach(
          name ->
              response
                  .headers()
                  .allValues(name)
                  .forEach(value -> exchange.getResponseHeaders().add(name, value)));
      exchange.sendResponseHeaders(response.statusCode(), response.body().length);
      exchange.getResponseBody().write(response.body());
    }
  }

  @Override
  public void close() {
    releaseWrites();
    server.stop(0);
    threads.shutdownNow();
  }
}
