package dev.slidegate.replay.engine;

import dev.slidegate.internal.config.Origins;
import dev.slidegate.internal.config.PropertyReader;
import dev.slidegate.internal.config.SlidegateProperties;
import dev.slidegate.internal.config.SlidegateProperties.Policy;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.replay.log.Request;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.DefaultResourceLoader;

/**
 * The application's properties as Boot would read them, and the command line's limits as further
 * policies. What the engine gets of them names no store and no directory.
 */
public final class Configuration {
  /** The policy that only reads the key of the peaks. */
  static final String KEY_POLICY = "--key";

  private static final String LIMIT_POLICY = "--limit";

  /** A policy's settings that concern where counts are kept, and so return to their defaults. */
  private static final Set<String> STORAGE =
      Set.of("store", "onStoreFailure", "prefetch", "maxKeys", "credits", "history");

  private final Options options;
  private final ConfigurableEnvironment environment = new StandardEnvironment();
  private final List<String> warnings = new ArrayList<>();
  private final SlidegateProperties application;
  private final SlidegateProperties commandLine;

  /** Reads the properties. Those that are replayed are checked when the engine starts. */
  public Configuration(Options options) throws IOException {
    this.options = options;
    try {
      this.application = readApplication();
      this.commandLine = readCommandLine();
    } catch (SettingException e) {
      throw explained(e);
    }
  }

  private SlidegateProperties readApplication() throws IOException {
    Map<String, Object> overrides = new HashMap<>();
    if (!options.trustedProxies().isEmpty()) {
      overrides.put("slidegate.http.trusted-proxies", String.join(",", options.trustedProxies()));
    }
    if (!options.profiles().isEmpty()) {
      overrides.put("spring.profiles.active", String.join(",", options.profiles()));
    }
    Path file = options.config();
    if (file == null) {
      return PropertyReader.read(environmentOf(overrides));
    }
    overrides.put("spring.config.location[0]", "file:" + file.toAbsolutePath());
    List<String> sources = load(file, overrides, environment);
    for (String profile : options.profiles()) {
      if (sources.equals(sourcesWithout(profile, file, overrides))) {
        warnings.add("--profile " + profile + " changes nothing in " + file + ". Check its name.");
      }
    }
    SlidegateProperties properties = PropertyReader.read(environment);
    if (properties.policies().isEmpty()) {
      throw new SettingException(
          file + " has nothing under slidegate.policies",
          "Name the file that has, or the --profile under which it does.");
    }
    return properties;
  }

  /** Empty if the file cannot be read without that profile. */
  private List<String> sourcesWithout(String profile, Path file, Map<String, Object> overrides)
      throws IOException {
    List<String> others = new ArrayList<>(options.profiles());
    others.replaceAll(each -> each.equals(profile) ? "no-such-profile" : each);
    Map<String, Object> without = new HashMap<>(overrides);
    without.put("spring.profiles.active", String.join(",", others));
    try {
      return load(file, without, new StandardEnvironment());
    } catch (SettingException e) {
      return List.of();
    }
  }

  /**
   * Returns the names of the documents that apply. The file's folder stands in for the class path,
   * from which it may import others.
   */
  private List<String> load(Path file, Map<String, Object> overrides, ConfigurableEnvironment into)
      throws IOException {
    into.getPropertySources().addFirst(new MapPropertySource("the options", overrides));
    ConfigurationPropertySources.attach(into);
    if (!Files.isRegularFile(file)) {
      throw new SettingException(file + " is no file", "Name the application.yml to replay.");
    }
    URL folder = file.toAbsolutePath().resolveSibling(".").toUri().toURL();
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder}, getClass().getClassLoader())) {
      ConfigDataEnvironmentPostProcessor.applyTo(
          into, new DefaultResourceLoader(loader), null, List.of());
      return into.getPropertySources().stream().map(PropertySource::getName).toList();
    } catch (RuntimeException e) {
      throw new SettingException(
          file
              + " cannot be read: "
              + String.valueOf(NestedExceptionUtils.getMostSpecificCause(e).getMessage()).strip(),
          "Spring Boot reads it here as it would at the application's start.");
    }
  }

  private SlidegateProperties readCommandLine() {
    Map<String, Object> properties = new LinkedHashMap<>();
    // The application's budget may be more than this whole heap, of which the engine gets half.
    properties.put("slidegate.max-memory", (Runtime.getRuntime().maxMemory() >> 21) + "MB");
    addPolicy(properties, KEY_POLICY, "1/1s");
    List<String> limits = options.limits().stream().distinct().toList();
    for (int i = 0; i < limits.size(); i++) {
      addPolicy(properties, LIMIT_POLICY + i, limits.get(i));
    }
    return PropertyReader.read(environmentOf(properties));
  }

  private void addPolicy(Map<String, Object> properties, String name, String limit) {
    Map.of("limit", limit, "key", options.key(), "algorithm", "sliding-log", "paths", "/**")
        .forEach(
            (setting, value) ->
                properties.put("slidegate.policies[" + name + "]." + setting, value));
  }

  /** One that has neither system properties nor variables. */
  static ConfigurableEnvironment environmentOf(Map<String, Object> properties) {
    ConfigurableEnvironment only = new AbstractEnvironment() {};
    only.getPropertySources().addFirst(new MapPropertySource("the options", properties));
    ConfigurationPropertySources.attach(only);
    return only;
  }

  /** The same error, with the option or the line that it is about. */
  SettingException explained(SettingException error) {
    String problem =
        Origins.describe(error, environment)
            .replaceFirst("^slidegate\\.policies\\.--\\w+\\.", "--")
            .replaceFirst("\\.$", "");
    return new SettingException(problem, error.remedy());
  }

  List<String> warnings() {
    return warnings;
  }

  ConfigurableEnvironment environment() {
    return environment;
  }

  /** The headers that some policy reads, in lower case. */
  public Set<String> headers() {
    return policies().values().stream()
        .flatMap(policy -> Need.of(policy).stream())
        .flatMap(need -> Stream.ofNullable(need.header()))
        .collect(Collectors.toSet());
  }

  public String forwardingHeader() {
    return application.http().clientIpHeader().toLowerCase(Locale.ROOT);
  }

  Map<String, Policy> policies() {
    Map<String, Policy> all = new LinkedHashMap<>(application.policies());
    all.putAll(commandLine.policies());
    return all;
  }

  boolean isFromCommandLine(String policy) {
    return commandLine.policies().containsKey(policy);
  }

  /** A limit from the command line goes by its text. */
  String shownName(String policy) {
    return policy.startsWith(LIMIT_POLICY)
        ? options.limits().stream()
            .distinct()
            .toList()
            .get(Integer.parseInt(policy.substring(LIMIT_POLICY.length())))
        : policy;
  }

  /** Why a policy cannot be replayed on a log that starts with these requests. */
  Optional<String> obstacle(String name, Policy policy, List<Request> sample) {
    boolean configured = !isFromCommandLine(name);
    if (configured && !application.enabled()) {
      return Optional.of("slidegate.enabled is false");
    }
    if (Names.of(policy.mode()).equals("off")) {
      return Optional.of("its mode is off");
    }
    if (!policy.hosts().isEmpty()) {
      return Optional.of("it paces outgoing requests");
    }
    if (policy.paths().isEmpty()) {
      return Optional.of("it has no paths, so only an annotation or code applies it");
    }
    return Stream.concat(Need.of(policy).stream(), configured ? Stream.of(Need.PATH) : Stream.of())
        .flatMap(need -> Stream.ofNullable(need.lackIn(sample)))
        .findFirst();
  }

  /**
   * Properties with these policies, in memory. Of the general ones only {@code http} carries over.
   */
  SlidegateProperties inMemory(Map<String, Policy> policies) {
    Map<String, @Nullable Object> defaults =
        Records.components(Objects.requireNonNull(commandLine.policies().get(KEY_POLICY)));
    defaults.keySet().retainAll(STORAGE);
    if (options.showKeys()) {
      defaults.put("showKeys", true);
    }
    Map<String, Policy> kept = new LinkedHashMap<>();
    policies.forEach(
        (name, policy) -> kept.put(name, Records.with(Policy.class, policy, defaults)));
    return Records.with(
        SlidegateProperties.class,
        commandLine,
        new HashMap<>(
            Map.of("policies", kept, "http", application.http(), "dataDirectory", "none")));
  }
}
