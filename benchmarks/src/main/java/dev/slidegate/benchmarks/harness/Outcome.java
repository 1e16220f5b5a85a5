package dev.slidegate.benchmarks.harness;

/** Keeps a benchmark from timing refusals as admissions, or the reverse. */
public final class Outcome {
  private Outcome() {}

  public static void expect(boolean expected, boolean admitted) {
    if (admitted != expected) {
      throw new IllegalStateException(admitted ? "A call was admitted" : "A call was refused");
    }
  }
}
