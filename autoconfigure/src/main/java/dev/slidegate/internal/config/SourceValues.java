package dev.slidegate.internal.config;

import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** What one property source has for Slidegate: each property's value, or the items of its list. */
record SourceValues(Map<PropertyName, SortedMap<Integer, String>> byName) {

  /** Goes through all names of a source, and stops at one that is misspelt or misplaced. */
  static SourceValues listedBy(IterableConfigurationPropertySource source, Spellings spellings) {
    boolean fromEnvironment =
        source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
    SourceValues values = new SourceValues(new LinkedHashMap<>());
    for (ConfigurationPropertyName name : source) {
      List<String> words =
          IntStream.range(0, name.getNumberOfElements())
              .mapToObj(i -> name.getElement(i, Form.ORIGINAL))
              .toList();
      ConfigurationProperty property =
          isSlidegates(words) ? source.getConfigurationProperty(name) : null;
      if (property == null || isEmptySection(words, property.getValue())) {
        continue;
      }
      int last = words.size() - 1;
      boolean listed =
          name.isNumericIndex(last) && !Names.canonical(words.get(last - 1)).equals("tiers");
      PropertyName known =
          PropertyName.of(words.subList(1, listed ? last : last + 1), fromEnvironment);
      if (known != null) {
        values.put(known, listed ? Integer.parseInt(words.get(last)) : 0, property);
        spellings.note(known, fromEnvironment);
      }
    }
    values.requireOneSpellingEach();
    return values;
  }

  /**
   * Asks a source that cannot list its names for each property of the policies that others name.
   */
  static SourceValues askedOf(ConfigurationPropertySource source, Spellings spellings) {
    SourceValues values = new SourceValues(new LinkedHashMap<>());
    for (PropertyName name : spellings.allProperties()) {
      ConfigurationPropertyName dotted = ConfigurationPropertyName.adapt(name.toString(), '.');
      ConfigurationProperty whole = source.getConfigurationProperty(dotted);
      if (whole != null) {
        values.put(name, 0, whole);
        continue;
      }
      for (int index = 0; ; index++) {
        ConfigurationProperty item =
            source.getConfigurationProperty(dotted.append("[" + index + "]"));
        if (item == null) {
          break;
        }
        values.put(name, index, item);
      }
    }
    return values;
  }

  private void put(PropertyName name, int index, ConfigurationProperty property) {
    byName
        .computeIfAbsent(name, unused -> new TreeMap<>())
        .put(index, property.getValue().toString());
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

  private static boolean isEmptySection(List<String> words, Object value) {
    String path = words.stream().map(Names::canonical).collect(Collectors.joining("."));
    return value.toString().matches("|\\{}")
        && path.matches("slidegate(\\.(policies|http|redis|jdbc|policies\\..+\\.tiers))?");
  }

  private void requireOneSpellingEach() {
    Map<String, PropertyName> seen = new HashMap<>();
    for (PropertyName name : byName.keySet()) {
      PropertyName twin = seen.put(name.identity(), name);
      if (twin != null) {
        throw new SettingException(
            twin
                + " and "
                + name
                + " are one property, since names ignore letter case and separators",
            "Remove or rename one.");
      }
    }
  }
}
