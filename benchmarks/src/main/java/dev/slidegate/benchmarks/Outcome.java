package dev.slidegate.benchmarks;

/** Keeps a benchmark from timing refusals as admissions, or the reverse. */
final class Outcome {
  private Outcome() {}

  static void expect(boolean expected, boolean admitted) {
    if (admitted != expected) {
      throw new IllegalStateException(admitted ? "A call was admitted" : "A call was refused");
    }
  }
}
