package dev.slidegate.internal.config;

import dev.slidegate.internal.expression.Placeholders;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.function.SingletonSupplier;

/**
 * One source's properties under the spelling that all sources share, each as one piece of text. A
 * value is read only when the binder asks for it, so one that is overridden cannot stop the start.
 */
final class RespeltSource implements IterableConfigurationPropertySource {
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

  private final Map<ConfigurationPropertyName, Supplier<ConfigurationProperty>> properties =
      new LinkedHashMap<>();
  private final PropertyResolver placeholders;

  RespeltSource(SourceValues values, Spellings spellings, PropertyResolver placeholders) {
    this.placeholders = placeholders;
    values.byName().forEach((typed, items) -> add(spellings.respell(typed), items.values()));
  }

  private void add(PropertyName name, Collection<ConfigurationProperty> items) {
    ConfigurationPropertyName bindable = ConfigurationPropertyName.of(name.bindable());
    properties.put(
        bindable,
        SingletonSupplier.of(
            () ->
                new ConfigurationProperty(
                    bindable,
                    items.stream()
                        .map(item -> text(name, item.getValue().toString()))
                        .collect(Collectors.joining(", ")),
                    items.iterator().next().getOrigin())));
  }

  /** Quotes are dropped, since a properties file or an env file keeps them in the value. */
  private String text(PropertyName name, String written) {
    String text =
        PastedText.tidy(
            name,
            new Setting(name.toString(), written)
                .read(raw -> Placeholders.resolve(raw, placeholders)));
    boolean fixedTier = name.setting().equals("tier") && text.matches("'[^#@]*'");
    if (!fixedTier && QUOTED.matcher(text).matches()) {
      text = text.substring(1, text.length() - 1).strip();
    }
    if (text.isEmpty() && !MAY_BE_EMPTY.contains(name.setting())) {
      throw new SettingException(
          name + " is empty",
          "Give it a value or remove it. In YAML a # starts a comment, so put an expression in quotes, as in key: \"#id\".");
    }
    return LISTS.contains(name.setting()) ? LINE_BREAK.matcher(text).replaceAll(", ") : text;
  }

  @Override
  public @Nullable ConfigurationProperty getConfigurationProperty(ConfigurationPropertyName name) {
    Supplier<ConfigurationProperty> property = properties.get(name);
    return property == null ? null : property.get();
  }

  @Override
  public Stream<ConfigurationPropertyName> stream() {
    return properties.keySet().stream();
  }
}
