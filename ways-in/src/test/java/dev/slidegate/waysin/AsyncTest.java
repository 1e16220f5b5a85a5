package dev.slidegate.waysin;

import static dev.slidegate.waysin.Application.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.hamcrest.Matchers.is;

import dev.slidegate.RateLimitExceededException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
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
}
