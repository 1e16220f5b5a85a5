package dev.slidegate.benchmarks.sharing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws figures for each second, in panels that stand one above the other. */
final class LineChart {
  private static final List<String> COLOURS = List.of("#3d8f8a", "#e08a4b", "#6b6fb5", "#999");
  private static final int LEFT = 64;
  private static final int WIDTH = 600;
  private static final int HEIGHT = 130;

  private final StringBuilder panels = new StringBuilder();
  private int base;

  /** Figures above the top are drawn at the top. */
  LineChart panel(String title, int top, Map<String, double[]> lines) {
    base += HEIGHT + 66;
    int seconds = lines.values().iterator().next().length;
    panels.append(
        """
        <text x="16" y="%d" font-weight="bold">%s</text>
        <path d="M%d %dV%dH%d" fill="none" stroke="#ccd"/>
        <g text-anchor="end"><text x="%d" y="%d">%d</text><text x="%7$d" y="%5$d">0</text><text x="%6$d" y="%d">%d s</text></g>
        """
            .formatted(
                base - HEIGHT - 18,
                title,
                LEFT,
                base - HEIGHT,
                base,
                LEFT + WIDTH,
                LEFT - 8,
                base - HEIGHT + 10,
                top,
                base + 18,
                seconds));
    int index = 0;
    for (Map.Entry<String, double[]> line : lines.entrySet()) {
      double[] figures = line.getValue();
      String points =
          IntStream.range(0, seconds)
              .mapToObj(
                  second ->
                      (LEFT + WIDTH * second / (seconds - 1))
                          + " "
                          + (base - Math.round(HEIGHT * Math.min(1, figures[second] / top))))
              .collect(Collectors.joining(" "));
      panels.append(
          "<path d=\"M%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\"/><text x=\"%d\" y=\"%d\" fill=\"%2$s\">%s</text>\n"
              .formatted(
                  points,
                  COLOURS.get(index),
                  LEFT + WIDTH + 16,
                  base - HEIGHT + 20 * ++index,
                  line.getKey()));
    }
    return this;
  }

  void write(String file) throws IOException {
    Files.writeString(
        Path.of("docs", file),
        """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 %d" font-family="sans-serif" font-size="14" fill="#223">
        <rect width="100%%" height="100%%" fill="#fff"/>
        %s</svg>
        """
            .formatted(base + 30, panels));
  }
}
