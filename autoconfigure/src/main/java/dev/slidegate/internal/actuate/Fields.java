package dev.slidegate.internal.actuate;

import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.SettingException;
import java.security.Principal;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the text of a request's fields. A complaint names the field and what it held. */
final class Fields {
  private static final int MAX_LENGTH = 200;

  /** Line ends, other control characters, halves of characters, and marks that reorder text. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

  private Fields() {}

  /** Whether the text is a word such as {@code default}, however it was typed. */
  static boolean is(String word, String field, String text) {
    return read(field, text, () -> Numbers.tidy(text)).equalsIgnoreCase(word);
  }

  /** Null for {@code default}. */
  static @Nullable Limit limit(Policy policy, String text) {
    return is("default", "limit", text)
        ? null
        : read("limit", text, () -> policy.configured().algorithm().limit(policy.name(), text));
  }

  /**
   * The rate that has a window such as {@code 1m} or {@code month}. A name of the calendar's comes
   * first.
   */
  static Rate window(Policy policy, String text) {
    return read(
        "window",
        text,
        () -> {
          String name = text.strip().toLowerCase(Locale.ROOT);
          Limit limit;
          try {
            limit =
                policy
                    .configured()
                    .algorithm()
                    .limit(
                        policy.name(),
                        List.of("day", "week", "month").contains(name)
                            ? "1 per calendar " + name
                            : "1/" + name);
          } catch (SettingException e) {
            limit = null;
          }
          if (limit == null || limit.rateCount() != 1 || limit.hasPlaces()) {
            throw new SettingException(
                "is no window of a rate", "Name one as the key's usage does, such as 1m or month.");
          }
          return limit.rate(0);
        });
  }

  static String choice(String field, String text, List<String> choices) {
    String name = read(field, text, () -> Names.canonical(text));
    if (!choices.contains(name)) {
      throw Names.noChoice(text, choices).at(field, text);
    }
    return name;
  }

  static long durationNanos(String field, String text) {
    long nanos = read(field, text, () -> Durations.parseNanos(text));
    if (nanos == 0) {
      throw new SettingException("would end at once", "Give a time, such as 10m.").at(field, text);
    }
    return nanos;
  }

  static LocalDate date(String field, @Nullable String text) {
    if (text == null) {
      throw new SettingException(
          "The date " + field + " is missing", "Send both, as in ?from=2027-01-01&to=2027-01-31.");
    }
    try {
      return LocalDate.parse(bounded(field, text).strip());
    } catch (DateTimeParseException e) {
      throw new SettingException("is no date", "Write year, month and day, as in 2027-01-31.")
          .at(field, text);
    }
  }

  /** A whole number, which may be negative. */
  static long amount(String field, String text) {
    try {
      return Long.parseLong(bounded(field, text).strip());
    } catch (NumberFormatException e) {
      throw new SettingException(
              "is no whole number in range",
              "Write one such as 5000, or -5000 to take credits back.")
          .at(field, text);
    }
  }

  static void requireLine(String field, String text) {
    if (UNPRINTABLE.matcher(bounded(field, text)).find()) {
      throw new SettingException(
          "The " + field + " has a line break or a control character",
          "Write it as one line of plain text.");
    }
  }

  static AuditNote audit(@Nullable String note, @Nullable Principal operator) {
    if (note != null) {
      requireLine("note", note);
    }
    return new AuditNote(
        note == null || note.isBlank() ? null : note.strip(),
        operator == null ? null : operator.getName());
  }

  static <T> T read(String field, String text, Supplier<T> parser) {
    return SettingException.reading(field, bounded(field, text), parser);
  }

  private static String bounded(String field, String text) {
    if (text.length() > MAX_LENGTH) {
      throw new SettingException(
          "The " + field + " has " + text.length() + " characters",
          "Keep it to " + MAX_LENGTH + ".");
    }
    return text;
  }
}
