package dev.slidegate.internal.actuate;

import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.SettingException;
import java.security.Principal;
import java.util.List;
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

  static AuditNote audit(@Nullable String note, @Nullable Principal operator) {
    if (note != null && UNPRINTABLE.matcher(bounded("note", note)).find()) {
      throw new SettingException(
          "The note has a line break or a control character",
          "Write it as one line of plain text.");
    }
    return new AuditNote(
        note == null || note.isBlank() ? null : note.strip(),
        operator == null ? null : operator.getName());
  }

  private static <T> T read(String field, String text, Supplier<T> parser) {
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
