package dev.slidegate.internal.config;

import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;

/**
 * Binds the {@code slidegate} properties with Boot's binder, which sees each source through a
 * {@link RespeltSource}. On the sources as they are it would miss a misspelt environment variable,
 * make a second policy of {@code MYAPI} beside {@code my-api}, and split {@code 1,000/1h} in two.
 */
public final class PropertyReader {
  private PropertyReader() {}

  public static SlidegateProperties read(Environment environment) {
    PastedText.warnOfOddNames(environment);
    Iterable<ConfigurationPropertySource> sources = ConfigurationPropertySources.get(environment);
    Spellings spellings = new Spellings();
    List<Supplier<RespeltSource>> views = new ArrayList<>();
    for (ConfigurationPropertySource source : sources) {
      if (source instanceof IterableConfigurationPropertySource listable) {
        SourceValues values = SourceValues.listedBy(listable, spellings);
        views.add(() -> new RespeltSource(values, spellings, environment));
      } else {
        views.add(
            () ->
                new RespeltSource(SourceValues.askedOf(source, spellings), spellings, environment));
      }
    }
    // Only now are all policies and their spellings known.
    return bind(
        new Binder(views.stream().<ConfigurationPropertySource>map(Supplier::get).toList()));
  }

  /** The value of every property as it is written, with its placeholders. */
  public static List<String> texts(Environment environment) {
    List<String> texts = new ArrayList<>();
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource listable) {
        SourceValues.listedBy(listable, new Spellings())
            .byName()
            .values()
            .forEach(
                items -> items.values().forEach(item -> texts.add(item.getValue().toString())));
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
