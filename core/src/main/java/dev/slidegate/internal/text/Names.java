package dev.slidegate.internal.text;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Compares names as people type them, whatever their letter case and separators. */
public final class Names {
  private Names() {}

  /** The form in which {@code my-api}, {@code myApi} and {@code MY_API} are equal. */
  public static String canonical(String name) {
    StringBuilder letters = new StringBuilder(name.length());
    name.codePoints()
        .filter(Character::isLetterOrDigit)
        .forEach(letter -> letters.appendCodePoint(Character.toLowerCase(letter)));
    return letters.toString();
  }

  /** A constant as the configuration spells it, such as {@code sliding-log}. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The error for text that names none of a setting's choices. */
  public static SettingException noChoice(String text, Collection<String> choices) {
    return new SettingException("is not one of its choices", suggest(text, choices));
  }

  /** A remedy for an unknown name: the nearest known one if it is near, and then all of them. */
  public static String suggest(String unknown, Collection<String> known) {
    if (known.isEmpty()) {
      return "There are none to choose from.";
    }
    return nearest(unknown, known).map(name -> "Did you mean " + name + "? ").orElse("")
        + known.stream().sorted().collect(Collectors.joining(", ", "Choose from: ", "."));
  }

  /** The known name that a typing error could have turned into this one. */
  public static Optional<String> nearest(String unknown, Collection<String> known) {
    String typed = canonical(unknown);
    return known.stream()
        .filter(name -> edits(typed, canonical(name)) <= Math.max(2, name.length() / 4))
        .min(Comparator.comparingInt(name -> edits(typed, canonical(name))));
  }

  private static int edits(String from, String to) {
    int[] row = new int[to.length() + 1];
    Arrays.setAll(row, column -> column);
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int replaced = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replaced, Math.min(row[j], diagonal) + 1);
      }
    }
    return row[to.length()];
  }
}
