package dev.slidegate.internal.config;

import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.http.HttpSettings;
import dev.slidegate.internal.key.Addresses;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.rule.PolicyDefinition;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import inet.ipaddr.IPAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/**
 * The whole configuration, checked.
 *
 * @param dataDirectory a path, none, or null for the default
 * @param maxBlockedThreads null for a share of the web server's pool
 * @param redisPrefix null if neither it nor the application's name is set
 */
public record Settings(
    boolean enabled,
    StoreKind store,
    @Nullable String dataDirectory,
    long maxMemoryBytes,
    @Nullable Integer maxBlockedThreads,
    List<PolicyDefinition> policies,
    HttpSettings http,
    Duration redisTimeout,
    @Nullable String redisPrefix,
    JdbcSettings jdbc) {

  public static Settings read(Environment environment) {
    return of(PropertyReader.read(environment), environment);
  }

  public static Settings of(SlidegateProperties typed, Environment environment) {
    List<PolicyDefinition> policies = new ArrayList<>();
    typed
        .policies()
        .forEach(
            (name, policy) -> policies.add(new PolicyReader(name, policy).read(typed.store())));
    return new Settings(
        typed.enabled(),
        typed.store(),
        typed.dataDirectory() == null
            ? null
            : new Setting("slidegate.data-directory", typed.dataDirectory())
                .read(Settings::directory),
        typed.maxMemory() == null
            ? MemoryBudget.defaultBytes()
            : new Setting("slidegate.max-memory", typed.maxMemory()).read(Settings::heapBytes),
        typed.maxBlockedThreads() == null
            ? null
            : new Setting("slidegate.max-blocked-threads", typed.maxBlockedThreads())
                .read(digits -> (int) Numbers.parse(digits, 0, PolicyReader.MAX_WAITERS)),
        policies,
        http(typed.http()),
        new Setting("slidegate.redis.timeout", typed.redis().timeout()).read(Settings::timeout),
        prefix(typed.redis(), environment),
        jdbc(typed.jdbc(), environment));
  }

  private static JdbcSettings jdbc(SlidegateProperties.Jdbc typed, Environment environment) {
    String application = environment.getProperty("spring.application.name", "").strip();
    return new JdbcSettings(
        new Setting("slidegate.jdbc.timeout", typed.timeout()).read(Settings::timeout),
        typed.prefix() != null || application.isEmpty() ? typed.prefix() : application,
        new Setting("slidegate.jdbc.table-prefix", typed.tablePrefix())
            .read(JdbcSettings::tablePrefix),
        typed.initializeSchema());
  }

  private static HttpSettings http(SlidegateProperties.Http typed) {
    int ipv6Prefix =
        new Setting("slidegate.http.ipv6-prefix", typed.ipv6Prefix())
            .read(bits -> (int) Numbers.parse(bits.replaceFirst("^/", ""), 1, 128));
    return new HttpSettings(
        typed.headers(),
        ranges("slidegate.http.trusted-proxies", typed.trustedProxies()),
        new Setting("slidegate.http.client-ip-header", typed.clientIpHeader())
            .read(KeyForm::headerName),
        ranges("slidegate.http.exempt-ips", typed.exemptIps()),
        new Addresses(ipv6Prefix));
  }

  private static List<IPAddress> ranges(String where, List<String> typed) {
    return typed.stream()
        .flatMap(item -> Arrays.stream(StringUtils.tokenizeToStringArray(item, " ")))
        .map(range -> new Setting(where, range).read(Addresses::parseRange))
        .toList();
  }

  /** Also takes the units of -Xmx and of Kubernetes, which mean the same as Spring's. */
  private static long heapBytes(String text) {
    Matcher size = Pattern.compile("(?i)(\\d{1,9}) ?([kmg])i?b?").matcher(text);
    if (!size.matches()) {
      throw new SettingException(
          "is no whole number with a unit of size", "Write it like 64MB or 2GB.");
    }
    long bytes =
        DataSize.parse(size.group(1) + size.group(2).toUpperCase(Locale.ROOT) + "B").toBytes();
    long heap = Runtime.getRuntime().maxMemory();
    if (bytes < DataSize.ofMegabytes(1).toBytes() || bytes >= heap) {
      throw new SettingException(
          "is out of range",
          "Use at least 1MB, and well under the heap of "
              + DataSize.ofBytes(heap).toMegabytes()
              + "MB.");
    }
    return bytes;
  }

  private static String directory(String text) {
    String remedy = "Name a directory, or write none to keep nothing.";
    // YAML reads "off" and "no" as false, which would otherwise be a folder's name.
    if (text.isBlank() || text.strip().matches("(?i)true|false|off")) {
      throw new SettingException("names no directory", remedy);
    }
    try {
      return Path.of(text.strip()).toString();
    } catch (InvalidPathException e) {
      throw new SettingException("is no path here", remedy);
    }
  }

  private static Duration timeout(String text) {
    long nanos = Durations.parseNanos(text);
    if (nanos == 0) {
      throw new SettingException("leaves no time for a round trip", "Use at least 1ms.");
    }
    return Duration.ofNanos(nanos);
  }

  private static @Nullable String prefix(SlidegateProperties.Redis typed, Environment environment) {
    String application = environment.getProperty("spring.application.name", "").strip();
    return typed.prefix() != null || application.isEmpty()
        ? typed.prefix()
        : "slidegate:" + application;
  }
}
