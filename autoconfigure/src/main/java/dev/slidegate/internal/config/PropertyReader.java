package dev.slidegate.internal.config;

import dev.slidegate.internal.expression.Placeholders;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Gathers the {@code slidegate} properties of all sources under one spelling, and binds them.
 * Boot's binder alone would miss a misspelt environment variable, make a second policy of {@code
 * MYAPI} beside {@code my-api}, and split {@code 1,000/1h} in two.
 */
final class PropertyReader {
  private static final Set<String> MAY_BE_EMPTY =
      Set.of("exclude-paths", "http.trusted-proxies", "http.exempt-ips");
  private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"|'([^']*)'");

  private final Environment environment;
  private final Map<String, String> spellings = new HashMap<>();
  private final List<Map<PropertyName, SortedMap<Integer, String>>> sources = new ArrayList<>();

  private PropertyReader(Environment environment) {
    this.environment = environment;
  }

  static SlidegateProperties read(Environment environment) {
    PropertyReader reader = new PropertyReader(environment);
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        reader.gather(names);
      }
    }
    return bind(reader.merge());
  }

  private void gather(IterableConfigurationPropertySource source) {
    boolean fromEnvironment =
        source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
    Map<PropertyName, SortedMap<Integer, String>> found = new LinkedHashMap<>();
    for (ConfigurationPropertyName name : source) {
      List<String> words =
          IntStream.range(0, name.getNumberOfElements())
              .mapToObj(i -> name.getElement(i, Form.ORIGINAL))
              .toList();
      ConfigurationProperty property =
          isSlidegates(words) ? source.getConfigurationProperty(name) : null;
      String text = property == null ? "" : property.getValue().toString();
      if (property == null || (text.isEmpty() && isSection(words))) {
        continue;
      }
      int last = words.size() - 1;
      boolean listed =
          name.isNumericIndex(last) && !Names.canonical(words.get(last - 1)).equals("tiers");
      PropertyName known =
          PropertyName.of(words.subList(1, listed ? last : last + 1), fromEnvironment);
      if (known != null) {
        found
            .computeIfAbsent(known, unused -> new TreeMap<>())
            .put(listed ? Integer.parseInt(words.get(last)) : 0, text);
        noteSpelling(known.policy(), fromEnvironment);
      }
    }
    sources.add(found);
  }

  private static boolean isSlidegates(List<String> words) {
    List<String> start = words.stream().limit(3).map(Names::canonical).toList();
    if (start.size() == 3 && start.get(2).equals("policies") && start.get(1).equals("slidegate")) {
      throw new SettingException(
          String.join(".", words) + " stands under " + words.get(0) + ", where it has no effect",
          "Move slidegate to the top level.");
    }
    if (start.size() == 3
        && start.get(1).equals("policies")
        && !start.get(0).equals("slidegate")
        && Names.nearest(words.get(0), List.of("slidegate")).isPresent()) {
      throw new SettingException(
          String.join(".", words) + " has no effect", "Did you mean slidegate?");
    }
    return !start.isEmpty() && start.get(0).equals("slidegate");
  }

  private static boolean isSection(List<String> words) {
    return Names.canonical(String.join("", words)).matches("slidegate(policies|http|redis)?");
  }

  /** A policy is called as the weakest source spells it, so that overriding it renames no meter. */
  private void noteSpelling(@Nullable String policy, boolean fromEnvironment) {
    if (policy != null) {
      spellings.merge(
          Names.canonical(policy), policy, (earlier, later) -> fromEnvironment ? earlier : later);
    }
  }

  /** The strongest source that has a setting gives all of it, even if that is a list. */
  private Map<String, String> merge() {
    Set<String> taken = new HashSet<>();
    Map<String, String> merged = new LinkedHashMap<>();
    for (Map<PropertyName, SortedMap<Integer, String>> source : sources) {
      Map<String, PropertyName> seen = new HashMap<>();
      source.forEach(
          (typed, values) -> {
            String identity = Names.canonical(typed.toString());
            PropertyName twin = seen.put(identity, typed);
            if (twin != null) {
              throw new SettingException(
                  twin
                      + " and "
                      + typed
                      + " are one property, since names ignore letter case and separators",
                  "Remove or rename one.");
            }
            String policy =
                typed.policy() == null ? null : spellings.get(Names.canonical(typed.policy()));
            PropertyName name = new PropertyName(policy, typed.setting(), typed.tier());
            if (taken.add(identity)) {
              merged.put(
                  name.bindable(),
                  values.values().stream()
                      .map(value -> clean(name, value))
                      .collect(Collectors.joining(", ")));
            }
          });
    }
    return merged;
  }

  /** Quotes are dropped, since a properties file or an env file keeps them in the value. */
  private String clean(PropertyName name, String written) {
    String text =
        new Setting(name.toString(), written).read(raw -> Placeholders.resolve(raw, environment));
    boolean fixedTier = name.setting().equals("tier") && text.matches("'[^#@]*'");
    if (!fixedTier && QUOTED.matcher(text).matches()) {
      text = text.substring(1, text.length() - 1).strip();
    }
    if (text.isEmpty() && !MAY_BE_EMPTY.contains(name.setting())) {
      throw new SettingException(
          name + " is empty",
          "Give it a value or remove it. In YAML a # starts a comment, so put an expression in quotes, as in key: \"#id\".");
    }
    return text;
  }

  private static SlidegateProperties bind(Map<String, String> values) {
    try {
      return new Binder(new MapConfigurationPropertySource(values))
          .bindOrCreate("slidegate", SlidegateProperties.class);
    } catch (BindException e) {
      ConfigurationProperty property = e.getProperty();
      if (property == null) {
        throw e;
      }
      // Every property that is not text is a choice.
      Object[] constants = e.getTarget().getType().toClass().getEnumConstants();
      List<String> choices =
          constants == null
              ? List.of("true", "false")
              : Arrays.stream(constants).map(constant -> Names.of((Enum<?>) constant)).toList();
      throw Names.noChoice(property.getValue().toString(), choices)
          .at(PropertyName.readable(e.getName().toString()), property.getValue());
    }
  }
}
