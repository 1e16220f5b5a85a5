package dev.slidegate.benchmarks.algorithms;

import dev.slidegate.benchmarks.harness.Admission;
import dev.slidegate.benchmarks.harness.Contender;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The most calls that each limiter admits in any one second under 100 a second, in real time. */
public final class Promise {
  private static final long SECOND_NANOS = 1_000_000_000;

  private Promise() {}

  public static void report() throws InterruptedException {
    Table.header("Limiter", "Most admitted in any second under 100/1s");
    for (Contender contender : Contender.values()) {
      Table.row(
          contender,
          Admission.mostWithin(
              Duration.ofSeconds(1), flood(contender.limiter(100, Duration.ofSeconds(1)))));
    }
  }

  /** One call, a quiet spell, and then a flood. */
  private static List<Admission> flood(Predicate<String> limiter) throws InterruptedException {
    var unused = limiter.test(Keys.address(0));
    Thread.sleep(1500);
    List<Admission> admissions = new ArrayList<>();
    for (long now = System.nanoTime(), end = now + 3 * SECOND_NANOS;
        now < end;
        now = System.nanoTime()) {
      if (limiter.test(Keys.address(0))) {
        admissions.add(new Admission(now, System.nanoTime()));
      }
    }
    return admissions;
  }
}
