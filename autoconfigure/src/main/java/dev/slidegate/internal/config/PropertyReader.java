package dev.slidegate.internal.config;

import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;

/**
 * Binds the {@code slidegate} properties with Boot's binder, which gets each of them once, as one
 * piece of text under one spelling. On the sources as they are it would miss a misspelt environment
 * variable, make a second policy of {@code MYAPI} beside {@code my-api}, and split {@code 1,000/1h}
 * in two.
 */
public final class PropertyReader {
  private PropertyReader() {}

  public static SlidegateProperties read(Environment environment) {
    PastedText.warnOfOddNames(environment);
    List<ConfigurationPropertySource> sources = new ArrayList<>();
    ConfigurationPropertySources.get(environment).forEach(sources::add);
    Spellings spellings = new Spellings();
    IdentityHashMap<ConfigurationPropertySource, SourceValues> listed = new IdentityHashMap<>();
    for (ConfigurationPropertySource source : sources) {
      if (source instanceof IterableConfigurationPropertySource listable) {
        listed.put(source, SourceValues.listedBy(listable, spellings));
      }
    }
    // Only the strongest value is read, so one that is overridden cannot stop the start.
    Map<String, String> texts = new LinkedHashMap<>();
    for (ConfigurationPropertySource source : sources) {
      listed
          .computeIfAbsent(source, unlisted -> SourceValues.askedOf(unlisted, spellings))
          .byName()
          .forEach(
              (typed, items) -> {
                PropertyName name = spellings.respell(typed);
                texts.computeIfAbsent(
                    name.bindable(), unused -> PastedText.of(name, items.values(), environment));
              });
    }
    return bind(new Binder(new MapConfigurationPropertySource(texts)));
  }

  /** The value of every property as it is written, with its placeholders. */
  public static List<String> texts(Environment environment) {
    List<String> texts = new ArrayList<>();
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource listable) {
        SourceValues.listedBy(listable, new Spellings())
            .byName()
            .values()
            .forEach(items -> texts.addAll(items.values()));
      }
    }
    return texts;
  }

  private static SlidegateProperties bind(Binder binder) {
    try {
      return binder.bindOrCreate("slidegate", SlidegateProperties.class);
    } catch (BindException e) {
      if (NestedExceptionUtils.getMostSpecificCause(e) instanceof SettingException cause) {
        throw cause;
      }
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
