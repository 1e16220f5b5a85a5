package dev.slidegate.internal.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TimerTest {

  @Test
  void aManualClockRunsWhatIsDueBeforeAdvanceReturns() {
    ManualTimeSource time = new ManualTimeSource();
    time.advance(Duration.ofDays(1));
    List<String> ran = new CopyOnWriteArrayList<>();
    try (Timer timer = new Timer(time)) {
      timer.at(
          time.nanos() + 100,
          () -> {
            throw new IllegalStateException("One action's failure stops no other");
          });
      timer.at(time.nanos() + 1_500_000, () -> ran.add("kept"));
      timer.at(time.nanos() + 1_500_000, () -> ran.add("cancelled")).cancel();

      time.advance(Duration.ofNanos(1_499_999));
      assertThat(ran).isEmpty();
      time.advance(Duration.ofNanos(1));
      assertThat(ran).containsExactly("kept");
    }
  }

  @Test
  void onTheSystemClockItIsNeverEarlyWakesForAnEarlierTaskAndEndsWhenClosed() throws Exception {
    TimeSource time = Clocks.system();
    Thread thread;
    try (Timer timer = new Timer(time)) {
      CompletableFuture<Thread> first = new CompletableFuture<>();
      timer.at(time.nanos(), () -> first.complete(Thread.currentThread()));
      thread = first.get(10, TimeUnit.SECONDS);
      timer.at(time.nanos() + TimeUnit.HOURS.toNanos(1), () -> {});
      await().until(() -> thread.getState() == Thread.State.TIMED_WAITING);

      long dueNanos = time.nanos() + 20_000_000;
      CompletableFuture<Long> ranNanos = new CompletableFuture<>();
      timer.at(dueNanos, () -> ranNanos.complete(time.nanos()));

      assertThat(ranNanos.get(10, TimeUnit.SECONDS)).isGreaterThanOrEqualTo(dueNanos);
      assertThat(thread.isDaemon()).isTrue();
    }
    await().until(() -> !thread.isAlive());
  }

  @Test
  void anApplicationsOwnClockIsFollowedThoughItGivesNoNotice() throws Exception {
    AtomicLong nanos = new AtomicLong(-5_000_000_000L);
    try (Timer timer = new Timer(nanos::get)) {
      CompletableFuture<Thread> started = new CompletableFuture<>();
      CountDownLatch ran = new CountDownLatch(1);
      timer.at(TimeUnit.HOURS.toNanos(1), ran::countDown);
      timer.at(nanos.get(), () -> started.complete(Thread.currentThread()));
      await().until(() -> started.get().getState() == Thread.State.TIMED_WAITING);

      nanos.set(TimeUnit.HOURS.toNanos(1));

      assertThat(ran.await(10, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Test
  void theSystemClockStartsAtTheEpochsTime() {
    Instant read = Instant.EPOCH.plusNanos(Clocks.system().nanos());

    assertThat(read).isCloseTo(Instant.now(), within(1, java.time.temporal.ChronoUnit.MINUTES));
  }

  @Test
  void timeThatStepsBackStandsStill() {
    PrimitiveIterator.OfLong readings = LongStream.of(100, 40, 99, 101).iterator();
    TimeSource time = Clocks.monotonic(readings::nextLong);

    assertThat(LongStream.generate(time::nanos).limit(4)).containsExactly(100L, 100L, 100L, 101L);
  }
}
