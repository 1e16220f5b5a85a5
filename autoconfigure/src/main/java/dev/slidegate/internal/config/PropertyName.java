package dev.slidegate.internal.config;

import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

/**
 * One of Slidegate's properties, whichever way it was spelt.
 *
 * @param policy the policy's name as written, or null for a general property
 * @param setting such as {@code max-wait} or {@code http.headers}
 * @param tier the tier's name as written, if the property is the limit of a tier
 */
record PropertyName(@Nullable String policy, String setting, @Nullable String tier) {
  static final List<String> POLICY_SETTINGS = settingsOf(SlidegateProperties.Policy.class, "");
  static final List<String> GENERAL_SETTINGS =
      Stream.of(
              settingsOf(SlidegateProperties.class, "").stream()
                  .filter(name -> !name.matches("policies|http|redis|jdbc"))
                  .toList(),
              settingsOf(SlidegateProperties.Http.class, "http."),
              settingsOf(SlidegateProperties.Redis.class, "redis."),
              settingsOf(SlidegateProperties.Jdbc.class, "jdbc."))
          .flatMap(List::stream)
          .toList();

  /**
   * Reads the words after {@code slidegate}. An environment variable has a word for each
   * underscore, so a policy's name and a setting may both span several.
   *
   * @return null for an environment variable that is not meant for Slidegate, such as one that
   *     Kubernetes makes for a service of that name
   */
  static @Nullable PropertyName of(List<String> words, boolean fromEnvironment) {
    String separator = fromEnvironment ? "-" : ".";
    String typed = String.join(".", words);
    if (words.size() > 1 && Names.canonical(words.get(0)).equals("policies")) {
      return ofPolicy(words.subList(1, words.size()), separator);
    }
    Optional<String> general = match(typed, GENERAL_SETTINGS);
    if (general.isPresent()) {
      return new PropertyName(null, general.get(), null);
    }
    boolean nearPolicies =
        !words.isEmpty() && Names.nearest(words.get(0), List.of("policies", "policy")).isPresent();
    if (fromEnvironment && !nearPolicies && Names.nearest(typed, GENERAL_SETTINGS).isEmpty()) {
      return null;
    }
    List<String> known = new ArrayList<>(GENERAL_SETTINGS);
    known.add("policies");
    throw unknown(typed, Names.suggest(nearPolicies ? "policies" : typed, known));
  }

  private static PropertyName ofPolicy(List<String> words, String separator) {
    String typed = "policies." + String.join(".", words);
    for (int split = 1; split < words.size(); split++) {
      String policy = String.join(separator, words.subList(0, split));
      List<String> rest = words.subList(split, words.size());
      if (Names.canonical(rest.get(0)).equals("tiers")) {
        if (rest.size() == 1) {
          throw unknown(
              typed, "List the tiers under it, each with its limit, as in tiers.pro: 100/1s.");
        }
        return new PropertyName(
            policy, "tiers", String.join(separator, rest.subList(1, rest.size())));
      }
      Optional<String> setting = match(String.join(".", rest), POLICY_SETTINGS);
      if (setting.isPresent()) {
        return new PropertyName(policy, setting.get(), null);
      }
      if (separator.equals(".")
          && rest.size() > 1
          && match(rest.get(0), POLICY_SETTINGS).isPresent()) {
        throw unknown(
            typed,
            "Give "
                + rest.get(0)
                + " one value, with no space after a colon in it, and check the indentation below it.");
      }
    }
    if (words.size() == 1) {
      throw unknown(
          typed,
          "A policy has a name and settings under it, as in slidegate.policies.api.limit: 100/1m.");
    }
    String likeliest =
        IntStream.range(1, words.size())
            .mapToObj(split -> String.join(".", words.subList(split, words.size())))
            .flatMap(ending -> Names.nearest(ending, POLICY_SETTINGS).stream())
            .findFirst()
            .orElse(typed);
    throw unknown(typed, Names.suggest(likeliest, POLICY_SETTINGS));
  }

  private static Optional<String> match(String typed, List<String> known) {
    return known.stream()
        .filter(name -> Names.canonical(name).equals(Names.canonical(typed)))
        .findFirst();
  }

  private static SettingException unknown(String typed, String remedy) {
    return new SettingException(
        "slidegate." + typed + " is not a property that takes a value", remedy);
  }

  private static List<String> settingsOf(Class<?> type, String prefix) {
    return Arrays.stream(type.getRecordComponents())
        .map(component -> prefix + DataObjectPropertyName.toDashedForm(component.getName()))
        .toList();
  }

  /** The form that Boot's binder takes. Brackets keep a name's letter case and dots. */
  String bindable() {
    return "slidegate."
        + (policy == null ? "" : "policies[" + policy + "].")
        + setting
        + (tier == null ? "" : "[" + tier + "]");
  }

  /** Equal for all spellings of one property. */
  String identity() {
    return Names.canonical(toString());
  }

  @Override
  public String toString() {
    return readable(bindable());
  }

  static String readable(String bindable) {
    return bindable.replace("[", ".").replace("]", "");
  }
}
