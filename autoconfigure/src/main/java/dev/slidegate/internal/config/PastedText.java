package dev.slidegate.internal.config;

import dev.slidegate.internal.expression.Placeholders;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertyResolver;
import org.springframework.core.env.PropertySource;

/**
 * Values as people paste them: in quotes, one item to a line, or with characters that come unseen.
 */
final class PastedText {
  private static final Log LOG = LogFactory.getLog(PastedText.class);
  private static final Pattern ODD_SPACE = Pattern.compile("[\\p{Zs}&&[^ ]]");

  /** Between letters of some scripts a joiner is part of the word. Beside ASCII it never is. */
  private static final Pattern INVISIBLE =
      Pattern.compile("(?<!\\P{ASCII})\\p{Cf}+|\\p{Cf}+(?!\\P{ASCII})");

  private static final Pattern UNSEEN = Pattern.compile("[\\p{Zs}\\p{Cf}&&[^ ]]");

  /** How a character beyond ASCII looks when its UTF-8 bytes are read as ISO 8859-1. */
  private static final Pattern MISREAD = Pattern.compile("[\\xC2-\\xF4][\\x80-\\xBF]");

  private static final Set<String> MAY_BE_EMPTY =
      Set.of("exclude-paths", "http.trusted-proxies", "http.exempt-ips");
  private static final Set<String> LISTS =
      Set.of(
          "limit",
          "tiers",
          "paths",
          "exclude-paths",
          "methods",
          "hosts",
          "notify-at",
          "http.trusted-proxies",
          "http.exempt-ips");

  /** What stands between two items of a list that has one to a line. A + goes on with its rate. */
  private static final Pattern LINE_BREAK = Pattern.compile(",?\\h*+\\R\\s*+(?!\\+)");

  private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"|'([^']*)'");

  private PastedText() {}

  /** A property's value, or the items of its list, as one piece of text. */
  static String of(PropertyName name, Collection<String> items, PropertyResolver placeholders) {
    return items.stream()
        .map(
            item ->
                new Setting(name.toString(), item)
                    .read(raw -> Placeholders.resolve(raw, placeholders)))
        .map(item -> unquoted(name, tidy(name, item)))
        .map(
            item ->
                LISTS.contains(name.setting()) ? LINE_BREAK.matcher(item).replaceAll(", ") : item)
        .collect(Collectors.joining(", "));
  }

  /** A properties file or an env file keeps quotes in the value. */
  private static String unquoted(PropertyName name, String value) {
    boolean fixedTier = name.setting().equals("tier") && value.matches("'[^#@]*'");
    String text =
        !fixedTier && QUOTED.matcher(value).matches()
            ? value.substring(1, value.length() - 1).strip()
            : value;
    if (text.isEmpty() && !MAY_BE_EMPTY.contains(name.setting())) {
      throw new SettingException(
          name + " is empty",
          "Give it a value or remove it. In YAML a # starts a comment, so put an expression in quotes, as in key: \"#id\".");
    }
    return text;
  }

  /** Makes spaces of any kind plain spaces, and drops what cannot be seen. */
  private static String tidy(PropertyName name, String value) {
    if (MISREAD.matcher(value).find()) {
      LOG.warn(
          name
              + " is "
              + SettingException.quote(value)
              + ", which looks like UTF-8 that was read as ISO 8859-1, as Spring Boot reads a .properties file."
              + " Write characters beyond ASCII there as escapes, such as \\u00e9, or use YAML.");
      return value;
    }
    return INVISIBLE.matcher(ODD_SPACE.matcher(value).replaceAll(" ")).replaceAll("").strip();
  }

  /** Lines that are indented with such characters end up elsewhere in the file's tree. */
  static void warnOfOddNames(Environment environment) {
    if (!(environment instanceof ConfigurableEnvironment configurable)) {
      return;
    }
    for (PropertySource<?> source : configurable.getPropertySources()) {
      if (source instanceof OriginTrackedMapPropertySource file) {
        List<String> odd =
            Arrays.stream(file.getPropertyNames()).filter(UNSEEN.asPredicate()).toList();
        if (odd.stream().anyMatch(PastedText::couldBeSlidegates)) {
          LOG.warn(
              "These names hold no-break spaces or invisible characters, which do not indent a line, so a policy may be missing or lack settings: "
                  + odd.stream()
                      .limit(20)
                      .map(name -> SettingException.quote(UNSEEN.matcher(name).replaceAll("")))
                      .collect(Collectors.joining(", "))
                  + ". Retype them with plain spaces, starting at "
                  + file.getOrigin(odd.get(0))
                  + ".");
        }
      }
    }
  }

  private static boolean couldBeSlidegates(String name) {
    String last =
        Names.canonical(name.substring(name.lastIndexOf('.') + 1).replaceFirst("\\[.*", ""));
    return Names.canonical(name).contains("slidegate")
        || Stream.concat(
                PropertyName.POLICY_SETTINGS.stream(), PropertyName.GENERAL_SETTINGS.stream())
            .anyMatch(
                setting ->
                    Names.canonical(setting.substring(setting.indexOf('.') + 1)).equals(last));
  }
}
