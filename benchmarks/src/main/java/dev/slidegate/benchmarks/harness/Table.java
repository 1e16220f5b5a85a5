package dev.slidegate.benchmarks.harness;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** Prints Markdown tables. */
public final class Table {
  private Table() {}

  public static void header(Object... titles) {
    System.out.println();
    row(titles);
    System.out.println("|---".repeat(titles.length) + "|");
  }

  public static void row(Object... cells) {
    System.out.println(
        Arrays.stream(cells).map(Table::text).collect(Collectors.joining(" | ", "| ", " |")));
  }

  public static String ratio(double ratio) {
    return String.format(Locale.ROOT, "%.2f×", ratio);
  }

  private static String text(Object cell) {
    if (cell instanceof Double figure && figure.isNaN()) {
      return "not run";
    }
    if (cell instanceof Number number) {
      boolean fine = cell instanceof Double && number.doubleValue() < 100;
      return String.format(Locale.ROOT, fine ? "%.2f" : "%,.0f", number.doubleValue());
    }
    return cell.toString();
  }
}
