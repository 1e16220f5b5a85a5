package dev.slidegate.replay.figures;

/** Requests and refusals over time, in steps that widen as the log goes on. */
public final class Timeline {
  private static final int MAX_STEPS = 240;

  /** From a second by way of 5s, 10s, 30s, 1m, 5m, 10m, 30m, 1h and 3h. Then it doubles. */
  private static final int[] WIDENINGS = {5, 2, 3, 2, 5, 2, 3, 2, 3};

  private long[] requests = new long[MAX_STEPS];
  private long[] refusals = new long[MAX_STEPS];
  private long stepMillis = 1000;
  private int widenings;
  private long startMillis;
  private int steps;

  void add(long epochMillis, boolean refused) {
    if (steps == 0) {
      startMillis = epochMillis - epochMillis % stepMillis;
    }
    while (epochMillis >= startMillis + MAX_STEPS * stepMillis) {
      widen();
    }
    int step = (int) ((epochMillis - startMillis) / stepMillis);
    steps = Math.max(steps, step + 1);
    requests[step]++;
    refusals[step] += refused ? 1 : 0;
  }

  private void widen() {
    int factor = widenings < WIDENINGS.length ? WIDENINGS[widenings++] : 2;
    int offset = (int) (startMillis / stepMillis % factor);
    requests = merged(requests, factor, offset);
    refusals = merged(refusals, factor, offset);
    startMillis -= offset * stepMillis;
    stepMillis *= factor;
    steps = (steps - 1 + offset) / factor + 1;
  }

  private static long[] merged(long[] counts, int factor, int offset) {
    long[] merged = new long[MAX_STEPS];
    for (int step = 0; step < MAX_STEPS; step++) {
      merged[(step + offset) / factor] += counts[step];
    }
    return merged;
  }

  public int steps() {
    return steps;
  }

  public long stepMillis() {
    return stepMillis;
  }

  public long startMillis(int step) {
    return startMillis + step * stepMillis;
  }

  public long requests(int step) {
    return requests[step];
  }

  public long refusals(int step) {
    return refusals[step];
  }
}
