package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.support.Rig;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SharedSnapshotTest {
  @Test
  void theGaugesOfAScrapeShowOneCountAndTheNextScrapeTakesAnother() {
    try (Rig rig = new Rig()) {
      Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "10/1h");
      MockClock clock = new MockClock();
      MeterRegistry meters = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
      new PolicyMeters(rig.registry).bindTo(meters);
      limiter.acquire("a", 2);
      assertThat(meters.get("slidegate.keys").gauge().value()).isEqualTo(1);

      limiter.acquire("b", 5);

      assertThat(otherGauges(meters)).containsExactly(2.0, 2.0, 0.2, 0.2, 0.2);
      assertThat(otherGauges(meters)).containsExactly(7.0, 5.0, 0.2, 0.5, 0.5);

      limiter.acquire("c");
      clock.add(Duration.ofSeconds(1));
      assertThat(meters.get("slidegate.keys").gauge().value()).isEqualTo(3);
    }
  }

  private static List<Double> otherGauges(MeterRegistry meters) {
    return Stream.concat(
            Stream.of("length", "longest").map(name -> meters.get("slidegate.queue." + name)),
            Stream.of("median", "p99", "max")
                .map(rank -> meters.get("slidegate.fullness").tag("rank", rank)))
        .map(found -> found.gauge().value())
        .toList();
  }
}
