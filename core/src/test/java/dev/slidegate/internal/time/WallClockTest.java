package dev.slidegate.internal.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.slidegate.ManualTimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class WallClockTest {
  private final ManualTimeSource uptime = new ManualTimeSource();
  private final AtomicLong driftNanos = new AtomicLong();
  private final WallClock wall = new WallClock(uptime, () -> uptime.nanos() + driftNanos.get());

  @Test
  void itFollowsTheSystemClockWithinASecondAfterMonthsAndDoesNotJitter() {
    uptime.advance(Duration.ofDays(200));
    driftNanos.set(Duration.ofMinutes(-7).toNanos());
    Instant expected = Instant.EPOCH.plus(Duration.ofDays(200).minusMinutes(7));
    assertThat(wall.instant(uptime.nanos())).isEqualTo(expected);

    driftNanos.addAndGet(1_000_000);
    assertThat(wall.instant(uptime.nanos())).isEqualTo(expected);
    driftNanos.addAndGet(999_000_000);
    assertThat(wall.instant(uptime.nanos())).isEqualTo(expected.plusSeconds(1));
  }

  @Test
  void aManualClockGoesToAnInstantButNotBack() {
    Instant then = Instant.parse("2027-03-01T00:00:00.000000001Z");
    uptime.advanceTo(then);

    assertThat(new WallClock(uptime).instant(uptime.nanos())).isEqualTo(then);
    assertThatIllegalArgumentException().isThrownBy(() -> uptime.advanceTo(then.minusNanos(1)));
  }
}
