package dev.slidegate.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.limit.Rate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TimerWheelTest {
  private final TimerWheel wheel = new TimerWheel();

  @Test
  void releasesExactlyWhatASortedListWould() {
    Random random = new Random(7);
    List<TimerWheel.Task> pending = new ArrayList<>();
    long nowNanos = 0;
    for (int step = 0; step < 30_000; step++) {
      long spanNanos = random.nextLong(1L << random.nextInt(random.nextInt(200) == 0 ? 56 : 34));
      switch (random.nextInt(5)) {
        case 0, 1 -> {
          TimerWheel.Task task =
              new TimerWheel.Task(Math.max(0, nowNanos + spanNanos - 1000), () -> {});
          wheel.schedule(task);
          pending.add(task);
        }
        case 2 -> {
          if (!pending.isEmpty()) {
            TimerWheel.Task task = pending.remove(random.nextInt(pending.size()));
            wheel.cancel(task);
            wheel.cancel(task);
          }
        }
        default -> {
          long now = nowNanos + spanNanos / 64;
          nowNanos = now;
          List<TimerWheel.Task> due =
              pending.stream().filter(task -> task.dueNanos <= now).toList();
          assertThat(wheel.advanceTo(now)).containsExactlyInAnyOrderElementsOf(due);
          pending.removeAll(due);
          long earliest =
              pending.stream().mapToLong(task -> task.dueNanos).min().orElse(Long.MAX_VALUE);
          assertThat(wheel.firstSlotNanos())
              .isBetween(pending.isEmpty() ? earliest : now - TimerWheel.TICK_NANOS, earliest);
        }
      }
    }
  }

  @Test
  void aJumpReleasesEarlierSlotsFirstAndTheLongestDelayOnTheNanosecond() {
    List<TimerWheel.Task> tasks =
        LongStream.of(1_000_000, 64_000_000, 5_000_000_000L, Rate.MAX_WINDOW_NANOS)
            .mapToObj(due -> new TimerWheel.Task(due, () -> {}))
            .toList();
    tasks.forEach(wheel::schedule);

    assertThat(wheel.advanceTo(Rate.MAX_WINDOW_NANOS - 1)).isEqualTo(tasks.subList(0, 3));
    assertThat(wheel.advanceTo(Rate.MAX_WINDOW_NANOS)).isEqualTo(tasks.subList(3, 4));
    assertThat(wheel.firstSlotNanos()).isEqualTo(Long.MAX_VALUE);
  }
}
