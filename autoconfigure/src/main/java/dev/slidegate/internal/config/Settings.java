package dev.slidegate.internal.config;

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
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * The whole configuration, checked.
 *
 * @param redisPrefix null if neither it nor the application's name is set
 */
public record Settings(
    boolean enabled,
    StoreKind store,
    List<PolicyDefinition> policies,
    HttpSettings http,
    Duration redisTimeout,
    @Nullable String redisPrefix) {

  public static Settings read(Environment environment) {
    SlidegateProperties typed = PropertyReader.read(environment);
    List<PolicyDefinition> policies = new ArrayList<>();
    typed
        .policies()
        .forEach(
            (name, policy) -> policies.add(new PolicyReader(name, policy).read(typed.store())));
    return new Settings(
        typed.enabled(),
        typed.store(),
        policies,
        http(typed.http()),
        new Setting("slidegate.redis.timeout", typed.redis().timeout()).read(Settings::timeout),
        prefix(typed.redis(), environment));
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
