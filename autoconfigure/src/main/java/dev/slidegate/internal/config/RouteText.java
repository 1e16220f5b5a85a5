package dev.slidegate.internal.config;

import dev.slidegate.internal.rule.HostPattern;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Lists of path patterns, hosts and HTTP methods as people type them. */
final class RouteText {
  private static final Log LOG = LogFactory.getLog(RouteText.class);
  private static final List<String> METHODS =
      List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY");

  /** A variable with its own regular expression, in which anything may stand. */
  private static final String VARIABLE = "\\{(?:[^{}]|\\{[^{}]*})*}";

  private static final Pattern ITEM = Pattern.compile("(?:" + VARIABLE + "|[^,\\s])+");
  private static final Pattern REGEX_SIGNS =
      Pattern.compile("(?<!\\*)\\.[*+]|[\\^\\[\\]\\\\|]|\\$$");
  private static final Pattern NOT_A_PATH = Pattern.compile("://|[#\"';]|\\?.*=|%\\p{XDigit}{2}");

  /**
   * A pattern, since reading a string of wide characters would make the JIT compiler expect them in
   * every {@code charAt} of the application, the fingerprint's among them.
   */
  private static final Pattern SEPARATOR = Pattern.compile("[, \\uFF0C\\u3001]");

  /** The commas of East Asian text, where another pattern follows or none does. */
  private static final Pattern WIDE_COMMA = Pattern.compile("[\\uFF0C\\u3001](?=[\\s/]|$)");

  private static final Pattern FOREIGN_SIGN =
      Pattern.compile("[^\\p{ASCII}\\p{L}\\p{M}\\p{N}]|[\\uFF01-\\uFF5E]");

  private RouteText() {}

  /** Reads a setting's patterns, and warns of signs that only look like a pattern's own. */
  static List<String> patterns(Setting setting) {
    List<String> patterns =
        setting.read(text -> patterns(WIDE_COMMA.matcher(text).replaceAll(",")));
    for (String pattern : patterns) {
      Matcher sign = FOREIGN_SIGN.matcher(pattern);
      if (sign.find()) {
        int code = sign.group().codePointAt(0);
        LOG.warn(
            "%s has the pattern %s, in which U+%04X %s matches only itself. Retype it if it was pasted."
                .formatted(
                    setting.where(),
                    SettingException.quote(pattern),
                    code,
                    Character.getName(code)));
      }
    }
    return patterns;
  }

  private static List<String> patterns(String text) {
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

  static List<HostPattern> hosts(Setting setting) {
    return words(setting.text()).stream()
        .map(host -> new Setting(setting.where(), host).read(HostPattern::parse))
        .toList();
  }

  static Set<String> methods(String text) {
    Set<String> methods = new HashSet<>();
    for (String typed : words(text)) {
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

  private static List<String> words(String text) {
    return SEPARATOR.splitAsStream(text).map(String::trim).filter(word -> !word.isEmpty()).toList();
  }
}
