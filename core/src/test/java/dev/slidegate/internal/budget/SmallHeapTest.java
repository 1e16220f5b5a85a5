package dev.slidegate.internal.budget;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.waiting.WaitSettings;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Rig;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each case runs in a JVM of its own, on a heap of 256 MB and the default budget. */
class SmallHeapTest {
  @ParameterizedTest
  @ValueSource(strings = {"policies", "logs", "limits", "waiters"})
  void theBudgetHoldsAndFreesNobody(String load) throws Exception {
    String java = ProcessHandle.current().info().command().orElseThrow();
    Process process =
        new ProcessBuilder(
                java,
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Load.class.getName(),
                load)
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(process.waitFor()).as(output).isZero();
  }

  static final class Load {
    private final ManualTimeSource time = new ManualTimeSource();
    private final Registry registry = Rig.registry(time, Fleets.NONE, MemoryBudget.defaultBytes());

    public static void main(String[] arguments) {
      Load load = new Load();
      switch (arguments[0]) {
        case "policies" -> load.fortyPoliciesWithAMillionAndAHalfKeys();
        case "logs" -> load.twoThousandBusyLogs();
        case "limits" -> load.aHundredThousandOwnLimitsAndTenThousandOverrides();
        default -> load.waitersOnManyKeys();
      }
      assertThat(load.registry.catalogue().memory().usedBytes())
          .isBetween(MemoryBudget.defaultBytes() / 2, MemoryBudget.defaultBytes() * 11 / 10);
    }

    private Limiter limiter(String name, Algorithm algorithm, String limit, WaitSettings waiting) {
      PolicySettings plain = PolicySettings.plain(name, limit, StoreKind.MEMORY);
      AlgorithmSettings counting = AlgorithmSettings.of(algorithm);
      return registry.add(
          new PolicySettings(
              name,
              counting,
              counting.limit(name, limit),
              Tiers.NONE,
              Mode.ENFORCE,
              waiting,
              plain.storage(),
              plain.perKey()),
          unused -> new PlainKeys());
    }

    private void fortyPoliciesWithAMillionAndAHalfKeys() {
      List<Limiter> limiters =
          IntStream.range(0, 40)
              .mapToObj(
                  each ->
                      limiter("p" + each, Algorithm.SLIDING_WINDOW, "5/1h", WaitSettings.DEFAULT))
              .toList();
      assertThat(limiters).allMatch(limiter -> Rig.admitted(limiter, 6) == 5);

      for (int key = 0; key < 1_500_000; key++) {
        limiters.get(key % 40).tryAcquire("key-" + key);
      }

      assertThat(limiters)
          .allMatch(limiter -> Rig.admitted(limiter, 1) == 0)
          .allMatch(limiter -> limiter.policy().local().overflows() > 0);
    }

    /** Unmerged, these entries would take more than the budget. */
    private void twoThousandBusyLogs() {
      Limiter limiter = limiter("log", Algorithm.SLIDING_LOG, "100000/1d", WaitSettings.DEFAULT);
      List<String> keys = IntStream.range(0, 2000).mapToObj(key -> "key-" + key).toList();
      for (int round = 0; round < 2000; round++) {
        time.advance(Duration.ofSeconds(40));
        keys.forEach(limiter::tryAcquire);
      }

      assertThat(keys).allMatch(key -> limiter.peek(key).remaining() == 98_000);
      time.advance(Duration.ofHours(13));
      // 990 calls are still within their day, and merging keeps a few more.
      assertThat(100_000 - limiter.peek("key-7").remaining()).isBetween(990L, 1020L);
    }

    private void aHundredThousandOwnLimitsAndTenThousandOverrides() {
      long bytesBefore = liveBytes();
      PolicySettings plain = PolicySettings.plain("plans", "1/1m", StoreKind.MEMORY);
      Limiter limiter =
          registry.add(
              new PolicySettings(
                  "plans",
                  plain.algorithm(),
                  plain.limit(),
                  Tiers.NONE,
                  Mode.ENFORCE,
                  plain.waiting(),
                  plain.storage(),
                  new PerKeySettings(null, List.of(), false, 1, true)),
              unused -> new PlainKeys());
      Policy policy = limiter.policy();
      IntStream.range(0, 10_000).forEach(key -> limiter.override("key-" + key, "7/1m", null));
      for (int key = 0; key < 100_000; key++) {
        Limit own = policy.parsedLimits().of(policy.settings(), (1000 + key) + "/1m");
        Charge charge =
            Charge.of(
                policy, "key-" + key, true, new LimitChoice(own, null, BillingCalendar.UTC), 1);
        assertThat(registry.admitter().admit(List.of(charge), Await.BLOCKING, null).join().limit())
            .isEqualTo(key < 10_000 ? 7 : 1000 + key);
      }

      assertThat(liveBytes() - bytesBefore).isLessThan(MemoryBudget.defaultBytes());
    }

    private static long liveBytes() {
      System.gc();
      return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private void waitersOnManyKeys() {
      Limiter limiter =
          limiter(
              "slow",
              Algorithm.SLIDING_WINDOW,
              "1/1m",
              new WaitSettings(Duration.ofDays(1).toNanos(), 100, 50));
      for (int call = 0; call < 300_000; call++) {
        var unused = limiter.acquireAsync("key-" + call % 10_000);
      }

      assertThat(limiter.policy().waiting()).isGreaterThan(10_000);
      assertThat(limiter.policy().counts().rejections(Cause.QUEUE))
          .isEqualTo(290_000L - limiter.policy().waiting());
    }
  }
}
