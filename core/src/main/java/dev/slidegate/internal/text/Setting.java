package dev.slidegate.internal.text;

import java.util.function.Function;

/** A setting's text, and where it stands for error messages. */
public record Setting(String where, String text) {

  public <T> T read(Function<String, T> parser) {
    return SettingException.reading(where, text, () -> parser.apply(text));
  }
}
