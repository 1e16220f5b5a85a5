package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.support.Rig;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MillionKeysTest {
  @Test
  void theMetersCountAMillionKeysAndAreNoMoreThanAtStartUp() {
    try (Rig rig = new Rig()) {
      Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1h");
      MeterRegistry meters = new SimpleMeterRegistry();
      new PolicyMeters(rig.registry).bindTo(meters);
      List<Meter> atStartUp = List.copyOf(meters.getMeters());

      long admitted =
          IntStream.range(0, 1_010_000)
              .filter(call -> limiter.tryAcquire("key-" + call % 1_000_000).allowed())
              .count();
      limiter.policy().store().sweep();

      assertThat(admitted).isEqualTo(1_000_000);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> meters.get("slidegate.keys").gauge().value() == 1_000_000);
      assertThat(meters.getMeters()).containsExactlyInAnyOrderElementsOf(atStartUp);
    }
  }
}
