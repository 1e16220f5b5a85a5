package dev.slidegate.internal.expression;

import dev.slidegate.internal.text.SettingException;
import org.springframework.core.env.PropertyResolver;

/** Fills in {@code ${...}}. */
public final class Placeholders {
  private Placeholders() {}

  public static String resolve(String text, PropertyResolver properties) {
    try {
      return properties.resolveRequiredPlaceholders(text).strip();
    } catch (IllegalArgumentException e) {
      throw new SettingException(
          "has a placeholder with no value",
          "Set that property, or give a default after a colon, as in ${api.limit:100/1m}.");
    }
  }
}
