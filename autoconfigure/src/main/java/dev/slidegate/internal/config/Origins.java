package dev.slidegate.internal.config;

import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.core.env.Environment;

/** Finds the file and line of the property that an error is about. */
public final class Origins {
  private Origins() {}

  /** The error's problem, followed by where its property stands if that is known. */
  public static String describe(SettingException error, Environment environment) {
    String name = error.problem().split("[ ,]", 2)[0];
    if (!name.contains(".")) {
      return error.problem();
    }
    Optional<String> own =
        find(name, "", environment).map(origin -> " It is set in " + origin + ".");
    // For a setting that is missing, its policy is the place to look.
    String parent = name.substring(0, name.lastIndexOf('.'));
    return error.problem()
        + own.or(
                () ->
                    find(parent, "\\..+", environment)
                        .filter(unused -> parent.startsWith("slidegate.policies."))
                        .map(origin -> " The policy is in " + origin + "."))
            .orElse("");
  }

  /** The strongest source's property of this name in any spelling, with an index or a suffix. */
  private static Optional<Origin> find(String name, String suffix, Environment environment) {
    String letters =
        Names.canonical(name)
            .codePoints()
            .mapToObj(Character::toString)
            .collect(Collectors.joining("[\\W_]*"));
    Pattern spellings = Pattern.compile("(?i)" + letters + "]?" + suffix + "(\\[\\d+])?");
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      Stream<ConfigurationPropertyName> candidates =
          source instanceof IterableConfigurationPropertySource listable
              ? listable.stream().filter(each -> spellings.matcher(each.toString()).matches())
              : Stream.of(ConfigurationPropertyName.adapt(name, '.'));
      Optional<ConfigurationProperty> found =
          candidates.map(source::getConfigurationProperty).filter(Objects::nonNull).findFirst();
      if (found.isPresent()) {
        return found.map(ConfigurationProperty::getOrigin);
      }
    }
    return Optional.empty();
  }
}
