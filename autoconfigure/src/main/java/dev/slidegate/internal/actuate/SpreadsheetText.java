package dev.slidegate.internal.actuate;

import java.util.regex.Pattern;

/**
 * Writes a key as a CSV cell that a spreadsheet shows as it is. Quotes alone do not stop a formula,
 * nor keep 007 from becoming 7, so such a key gets an apostrophe in front. So does one that starts
 * with an apostrophe, which lets a program always take the first one off.
 */
final class SpreadsheetText {
  private static final String MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
  private static final Pattern FORMULA =
      Pattern.compile("[=+\\-@'#\\x{FF1D}\\x{FF0B}\\x{FF0D}\\x{FF20}\\p{Z}\\p{C}]");
  private static final Pattern VALUE =
      Pattern.compile(
          "(?i)true|false|(?=.*\\d)[\\d\\p{Sc} .,:/%()-]*+(e[+-]?\\d+|[ap]m?|"
              + MONTH
              + "[\\d ,/-]*+)?");
  private static final Pattern UNHARMED =
      Pattern.compile("0|[1-9]\\d{0,10}|\\d{1,3}(\\.\\d{1,3}){3}");
  private static final Pattern BARE = Pattern.compile("[\\w.:/@-]+");

  private SpreadsheetText() {}

  static String cell(String key) {
    boolean misread =
        FORMULA.matcher(key).lookingAt()
            || (VALUE.matcher(key).matches() && !UNHARMED.matcher(key).matches());
    String text = misread ? "'" + key : key;
    return BARE.matcher(text).matches() ? text : '"' + text.replace("\"", "\"\"") + '"';
  }
}
