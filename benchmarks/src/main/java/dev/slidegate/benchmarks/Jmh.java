package dev.slidegate.benchmarks;

import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs one cell of a JMH benchmark in JVMs of its own, on a pre-touched heap. */
final class Jmh {
  private static final int FORKS = 2;

  private Jmh() {}

  /** The mean of all measured seconds. Parameters come as names and values in turn. */
  static double callsPerSecond(
      Class<?> benchmark, int threads, int warmUpSeconds, Object... parameters) {
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(benchmark.getName() + "\\.")
            .threads(threads)
            .forks(FORKS)
            .warmupIterations(warmUpSeconds)
            .warmupTime(TimeValue.seconds(1))
            .measurementIterations(2)
            .measurementTime(TimeValue.seconds(1))
            .jvmArgs("-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC")
            .shouldFailOnError(true)
            .output("benchmarks/target/jmh.log");
    for (int i = 0; i < parameters.length; i += 2) {
      options.param(parameters[i].toString(), parameters[i + 1].toString());
    }
    try {
      return new Runner(options.build()).runSingle().getPrimaryResult().getScore();
    } catch (RunnerException e) {
      throw new IllegalStateException("The benchmark failed; see benchmarks/target/jmh.log", e);
    }
  }

  /** Keeps a benchmark from timing refusals as admissions, or the reverse. */
  static boolean expect(boolean expected, boolean admitted) {
    if (admitted != expected) {
      throw new IllegalStateException(admitted ? "A call was admitted" : "A call was refused");
    }
    return admitted;
  }
}
