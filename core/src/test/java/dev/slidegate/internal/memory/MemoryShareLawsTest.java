package dev.slidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Rig;
import dev.slidegate.support.ShareLaws;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryShareLawsTest extends ShareLaws {
  @Override
  protected Rig newRig() {
    return new Rig();
  }

  @Test
  void aFloodOfSharesStaysWithinMaxMemoryAndLeavesNothingBehind() {
    ManualTimeSource time = new ManualTimeSource();
    try (Registry registry = Rig.registry(time, Fleets.NONE, 1 << 20)) {
      Limiter limiter =
          registry.add(
              PolicySettings.plain("p", "50000/1m", StoreKind.MEMORY), unused -> new PlainKeys());
      MemoryStore store = limiter.policy().local();

      assertThat(
              IntStream.range(0, 60_000)
                  .filter(each -> limiter.share("s" + each).tryAcquire("k").allowed())
                  .count())
          .isBetween(49_000L, 50_000L);

      assertThat(store.overflows()).isPositive();
      assertThat(store.memory().heldBytes()).isBetween(500_000L, 1_300_000L);
      time.advance(Duration.ofMinutes(2));
      store.sweep();
      assertThat(store.memory().heldBytes()).isZero();
    }
  }

  @Test
  void threadsThatRaceNeverPassTheTotal() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "5000/1m");

    assertThat(
            IntStream.range(0, 40_000)
                .parallel()
                .filter(each -> limiter.share("s" + each % 7, 100).tryAcquire("k").allowed())
                .count())
        .isEqualTo(5000);
  }

  @Test
  void aWeightOutOfRangeIsAnError() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "5/1m");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> limiter.share("a", 101))
        .withMessage("A weight must be from 1 to 100, but is 101");
  }
}
