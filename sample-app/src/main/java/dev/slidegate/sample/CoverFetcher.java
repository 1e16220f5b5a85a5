package dev.slidegate.sample;

import dev.slidegate.RateLimited;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Service;

/** Downloads cover pictures at a polite pace for each host. No thread is held while it waits. */
@Service
class CoverFetcher {
  private final HttpClient client = HttpClient.newHttpClient();

  @RateLimited(value = "covers", key = "#cover.authority")
  public CompletableFuture<byte[]> fetch(URI cover) {
    return client
        .sendAsync(HttpRequest.newBuilder(cover).build(), HttpResponse.BodyHandlers.ofByteArray())
        .thenApply(HttpResponse::body);
  }
}
