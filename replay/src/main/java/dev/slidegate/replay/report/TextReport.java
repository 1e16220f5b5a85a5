package dev.slidegate.replay.report;

import dev.slidegate.replay.figures.PolicyFigures;
import dev.slidegate.replay.figures.Result;
import java.util.List;
import java.util.StringJoiner;

/** The figures for a terminal. */
public final class TextReport {
  private TextReport() {}

  public static String of(Result result) {
    StringJoiner parts = new StringJoiner("\n");
    parts.add(Summary.traffic(result) + "\n");
    parts.add(Summary.PEAKS.replace(". ", ".\n") + "\n");
    parts.add(table(Summary.peaks(result.traffic())));
    result.policies().forEach(policy -> parts.add(policy(policy)));
    if (result.policies().isEmpty()) {
      parts.add("Limits to start from. Keep one:\n\n" + Summary.suggestions(result));
    }
    List<String> notes = Notes.of(result);
    if (!notes.isEmpty()) {
      parts.add(String.join("\n", notes) + "\n");
    }
    return parts.toString();
  }

  private static String policy(PolicyFigures policy) {
    StringBuilder text =
        new StringBuilder(
            "Policy %s: %s\n%s\n"
                .formatted(policy.name(), policy.description(), Summary.refusals(policy)));
    for (PolicyFigures.RefusedKey each : policy.mostRefused()) {
      text.append(
          "%11s  %s\n".formatted(Words.number(each.refusals()), Words.printable(each.key())));
    }
    return text.toString();
  }

  /** The first column stands to the left, and the others to the right. */
  private static String table(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        String padding = " ".repeat(widths[column] - row.get(column).length());
        text.append(column == 0 ? row.get(0) + padding : "   " + padding + row.get(column));
      }
      text.append('\n');
    }
    return text.toString();
  }
}
