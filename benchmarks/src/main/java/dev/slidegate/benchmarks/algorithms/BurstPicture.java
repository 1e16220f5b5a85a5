package dev.slidegate.benchmarks.algorithms;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws, for each algorithm, the calls that it admitted in the second before each moment. */
final class BurstPicture {
  static final int START_MILLIS = 900;
  static final int END_MILLIS = 3000;
  private static final int LEFT = 150;
  private static final int ROW_HEIGHT = 92;
  private static final int MILLIS_PER_PIXEL = 5;
  private static final double PIXELS_PER_CALL = 0.36;

  private BurstPicture() {}

  static int mostInOneSecond(int[] admittedByMilli) {
    return IntStream.range(0, END_MILLIS)
        .map(milli -> inSecondEnding(admittedByMilli, milli))
        .max()
        .orElseThrow();
  }

  static String draw(Map<String, int[]> admittedByAlgorithm) {
    StringBuilder rows = new StringBuilder();
    int base = 40;
    for (Map.Entry<String, int[]> algorithm : admittedByAlgorithm.entrySet()) {
      base += ROW_HEIGHT;
      rows.append(row(algorithm.getKey(), algorithm.getValue(), base));
    }
    for (int second = 0; second <= END_MILLIS / 1000; second++) {
      rows.append(
          "<path d=\"M%d 50V%d\" stroke=\"#ccd\"/><text x=\"%1$d\" y=\"%d\" text-anchor=\"middle\">%d s</text>\n"
              .formatted(x(1000 * second), base + 4, base + 20, second));
    }
    return """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 %d" font-family="sans-serif" font-size="14" fill="#223">
        <rect width="100%%" height="100%%" fill="#fff"/>
        <text x="16" y="28" font-weight="bold">Calls admitted in the last second under 100/1s (dashed), with a flood from 0.9 s</text>
        %s</svg>
        """
        .formatted(base + 34, rows);
  }

  private static String row(String name, int[] admitted, int base) {
    String outline =
        IntStream.iterate(0, milli -> milli < END_MILLIS, milli -> milli + MILLIS_PER_PIXEL * 2)
            .mapToObj(milli -> x(milli) + " " + y(base, inSecondEnding(admitted, milli)))
            .collect(Collectors.joining(" "));
    int most = mostInOneSecond(admitted);
    return "<path d=\"M%s V%d Z\" fill=\"%s\"/>\n"
            .formatted(outline, base, most > 100 ? "#e08a4b" : "#3d8f8a")
        + "<path d=\"M%d %dH%d\" stroke=\"#223\" stroke-dasharray=\"4 4\"/>\n"
            .formatted(LEFT, y(base, 100), x(END_MILLIS))
        + "<text x=\"16\" y=\"%d\">%s</text><text x=\"%d\" y=\"%1$d\">peak %d</text>\n"
            .formatted(base - 12, name, x(END_MILLIS) + 16, most);
  }

  private static int inSecondEnding(int[] admitted, int milli) {
    return Arrays.stream(admitted, Math.max(0, milli - 999), milli + 1).sum();
  }

  private static int x(int milli) {
    return LEFT + milli / MILLIS_PER_PIXEL;
  }

  private static long y(int base, int calls) {
    return base - Math.round(calls * PIXELS_PER_CALL);
  }
}
