package dev.slidegate.waysin;

import static dev.slidegate.waysin.Application.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.hamcrest.Matchers.is;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class AsyncTest {
  @EnableAsync
  static class Enabled {}

  @Test
  void callsBeyondThePlacesWaitForOne() {
    try (Application application = new Application("", "", Thumbnails.class, Enabled.class)) {
      CompletableFuture<Void> mayEnd = new CompletableFuture<>();
      AtomicInteger begun = new AtomicInteger();
      for (int call = 0; call < 6; call++) {
        application
            .bean(Thumbnails.class)
            .render(
                () -> {
                  begun.incrementAndGet();
                  mayEnd.join();
                });
      }
      application.awaitWaiting("thumbnails", 3);
      soon().untilAtomic(begun, is(3));

      mayEnd.complete(null);
      soon().untilAtomic(begun, is(6));
      assertThat(application.complaints).isEmpty();
    }
  }

  @Test
  void whereAsyncIsNotEnabledTheCallerIsThereToBeRefused() {
    try (Application application =
        new Application("", "slidegate.policies.thumbnails.limit=1/1m", Thumbnails.class)) {
      application.bean(Thumbnails.class).render(() -> {});
      assertThatExceptionOfType(RateLimitExceededException.class)
          .isThrownBy(() -> application.bean(Thumbnails.class).render(() -> {}));
    }
  }

  static class AsyncListener {
    @Async
    @KafkaListener(topics = "orders")
    @RateLimited(limit = "1/1m", name = "listener")
    public void onOrder(String order) {}
  }

  /** Its container would acknowledge the whole backlog, which then waited in memory. */
  @Test
  void aListenerThatHandsItsMessagesToAnExecutorStopsTheStart() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Application("", "", AsyncListener.class, Enabled.class).close())
        .withMessageContaining("AsyncListener.onOrder is on a listener that is also @Async");
  }

  @Test
  void whereAsyncIsNotEnabledThatListenerWaitsLikeAnyOther() {
    try (Application application = new Application("", "", AsyncListener.class)) {
      AsyncListener listener = application.bean(AsyncListener.class);
      listener.onOrder("first");
      CompletableFuture<Void> second = CompletableFuture.runAsync(() -> listener.onOrder("second"));
      soon().until(() -> second.isDone() || application.gauge("queue.waiting", "listener") == 1);

      application.time.advance(Duration.ofSeconds(62));
      assertThat(second).succeedsWithin(Duration.ofSeconds(30));
    }
  }
}
