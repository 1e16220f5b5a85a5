package dev.slidegate.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.support.MemoryBackend;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A store that does what it was sent long after the timeout. */
class FrozenStoreTest {
  private final MemoryBackend store = new MemoryBackend();
  @AutoClose private final Connection connection = new Connection(store, Duration.ofMillis(200));
  @AutoClose private final Rig rig = new Rig(new ManualTimeSource(), connection);
  private final Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "10/1h");

  @AfterEach
  void thaw() {
    store.thaw();
  }

  private Usage usageOnceThawed() {
    store.thaw();
    return await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> limiter.usage("k"), usage -> !usage.degraded());
  }

  @Test
  void aCallThatTimedOutCountsOnce() {
    store.freeze();
    assertThat(limiter.tryAcquire("k", 3).allowed()).isTrue();
    usageOnceThawed();

    await()
        .during(Duration.ofMillis(700))
        .until(() -> limiter.usage("k").rates().get(0).used() == 3);
  }

  @Test
  void aWriteThatWasSentIsNotKnown() {
    limiter.resume("other");
    store.freezeOnNextRowWrite();
    assertThatIllegalStateException()
        .isThrownBy(() -> limiter.pause("k", Duration.ofHours(1)))
        .withMessageStartingWith("Not known");
    usageOnceThawed();

    await().until(() -> limiter.usage("k").closedUntil() != null);
  }

  @Test
  void aWriteIsNotSentToAStoreThatIsFrozenAlready() {
    store.freeze();
    assertThatIllegalStateException()
        .isThrownBy(() -> limiter.pause("k", Duration.ofHours(1)))
        .withMessageStartingWith("Not done");
    usageOnceThawed();
    limiter.resume("other");

    assertThat(limiter.usage("k").closedUntil()).isNull();
  }

  @Test
  void aBanOnItsWayToTheStoreDoesNotOutliveAResume() {
    store.freeze();
    limiter
        .policy()
        .closed()
        .closeNow(limiter.labelled("k"), Cause.BANNED, Duration.ofHours(1).toNanos());
    CompletableFuture<Void> resumed = CompletableFuture.runAsync(() -> limiter.resume("k"));
    await().pollInterval(Duration.ofMillis(1)).until(() -> limiter.policy().closed().isEmpty());
    limiter.policy().closed().sweep();
    store.thaw();
    resumed.join();

    limiter.policy().closed().sweep();
    limiter.resume("other");
    assertThat(limiter.usage("k").closedUntil()).isNull();
  }

  @Test
  void anIdleInstanceRestsAndItsNextCallMeetsFreshOverrides() {
    try (Connection patient = new Connection(store, Duration.ofSeconds(30));
        Rig idle = new Rig(rig.time, patient);
        Fleet other = Fleet.join(patient, new StoreClock(rig.time, rig.time), rig.time)) {
      Limiter limiter = idle.limiter(Algorithm.SLIDING_WINDOW, "10/1h");
      SharedTable overrides = other.state().table(limiter.policy().name(), "overrides", 10);
      AtomicLong seen = new AtomicLong(-1);
      await()
          .atMost(Duration.ofSeconds(30))
          .pollInterval(Duration.ofSeconds(2))
          .until(() -> seen.getAndSet(store.calls.get()) == store.calls.get());

      overrides
          .put(new Row(other.state().id("k"), "99/1h", Row.FOREVER, false, "k", null, null), false)
          .join();
      assertThat(limiter.policy().overrides().isEmpty()).isTrue();
      store.freeze();
      // Its read is under way, so the next two share one.
      long before = store.calls.get();
      limiter.charge("other", 1);
      await().pollInterval(Duration.ofMillis(1)).until(() -> store.calls.get() > before);
      limiter.charge("k", 99);
      CompletableFuture<Decision> next = limiter.acquireAsync("k");
      store.thaw();
      assertThat(next.handle((admitted, refusal) -> refusal).join())
          .as("The charge came first")
          .isInstanceOfSatisfying(
              RateLimitExceededException.class,
              refusal -> assertThat(refusal.decision().limit()).isEqualTo(99));
    }
  }
}
