package dev.slidegate.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.support.MemoryBackend;
import dev.slidegate.support.Warnings;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PollerTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailedPollIsLoggedUnlessTheApplicationHasStoppedItsClient(boolean running) {
    MemoryBackend store = new MemoryBackend();
    AtomicInteger polls = new AtomicInteger();
    Runnable failing =
        () -> {
          store.running = running;
          polls.incrementAndGet();
          throw new IllegalStateException("The client is closed");
        };
    try (Warnings warnings = new Warnings();
        Connection connection = new Connection(store, Duration.ofSeconds(10));
        Poller poller = new Poller(connection, failing)) {
      poller.start();
      await().atMost(Duration.ofSeconds(30)).until(() -> polls.get() > 2);

      assertThat(warnings.toString().contains("The client is closed")).isEqualTo(running);
    }
  }
}
