package dev.slidegate.internal.config;

import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.springframework.util.StringUtils;

/** Lists of path patterns and HTTP methods as people type them. */
final class RouteText {
  private static final List<String> METHODS =
      List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY");

  /** A variable with its own regular expression, in which anything may stand. */
  private static final String VARIABLE = "\\{(?:[^{}]|\\{[^{}]*})*}";

  private static final Pattern ITEM = Pattern.compile("(?:" + VARIABLE + "|[^,\\s])+");
  private static final Pattern REGEX_SIGNS =
      Pattern.compile("(?<!\\*)\\.[*+]|[\\^\\[\\]\\\\|]|\\$$");
  private static final Pattern NOT_A_PATH = Pattern.compile("://|[#\"';]|\\?.*=|%\\p{XDigit}{2}");

  private RouteText() {}

  static List<String> patterns(String text) {
    List<String> items = ITEM.matcher(text).results().map(MatchResult::group).toList();
    for (String item : items) {
      String plain = item.replaceAll(VARIABLE, "x");
      if (REGEX_SIGNS.matcher(plain).find()) {
        throw new SettingException(
            "looks like a regular expression",
            "Use Spring's path patterns: /api/** for all under /api, * for one segment, /file.{ext} for any ending.");
      }
      if (NOT_A_PATH.matcher(plain).find()
          || (!item.startsWith("/") && text.matches(".*\\s" + Pattern.quote(item) + ".*"))
          || METHODS.contains(item)) {
        throw new SettingException(
            "holds more than paths",
            "Write only decoded paths such as /api/**, with no method, host, query, quotes or comment.");
      }
    }
    return items.stream().map(item -> item.startsWith("/") ? item : "/" + item).toList();
  }

  static Set<String> methods(String text) {
    Set<String> methods = new HashSet<>();
    for (String typed : StringUtils.tokenizeToStringArray(text, ", ")) {
      String method = typed.toUpperCase(Locale.ROOT);
      if (!METHODS.contains(method)) {
        throw new SettingException(
            "has the unknown method " + typed,
            Names.suggest(typed, METHODS) + " Leave methods out for all of them.");
      }
      methods.add(method);
    }
    return methods;
  }
}
