package dev.slidegate.internal.config;

import dev.slidegate.internal.http.HeaderStyle;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.StoreKind;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Every property, as typed. {@link Settings} checks them and fills in the defaults.
 *
 * @param enabled Whether anything is limited. When false, WindowRegistry can still be injected.
 * @param store Where windows are kept, unless a policy says otherwise.
 * @param dataDirectory Where policies in memory keep long counts, overrides, pauses and bans, or
 *     "none". The default is .slidegate/ and the application's name.
 * @param maxMemory The heap that all policies' keys and waiters may take, such as 64MB. The default
 *     is a fifth of the heap.
 * @param maxBlockedThreads How many request threads may wait in all policies together. The default
 *     is half of the web server's pool.
 * @param policies Policies by name. The filter applies those with paths; annotations and code apply
 *     the others by name.
 */
@ConfigurationProperties("slidegate")
public record SlidegateProperties(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("memory") StoreKind store,
    @Nullable String dataDirectory,
    @Nullable String maxMemory,
    @Nullable String maxBlockedThreads,
    @DefaultValue Map<String, Policy> policies,
    @DefaultValue Http http,
    @DefaultValue Redis redis,
    @DefaultValue Jdbc jdbc) {

  /**
   * One policy.
   *
   * @param limit Rates such as "100/1m" or "10/1s, 1000/1d", or "unlimited".
   * @param algorithm How calls are counted.
   * @param subWindows Slots in a sliding-window, from 1 to 10000. The default is 20.
   * @param burst A token-bucket's capacity, as a count or as a time such as 2s.
   * @param key Who is counted: global, ip, principal, claim:name, method, path, path:variable,
   *     header:name, param:name, several joined with +, or an expression.
   * @param paths Path patterns to which the filter applies this policy.
   * @param excludePaths Path patterns that the filter leaves out.
   * @param methods HTTP methods to which the filter applies this policy. GET covers HEAD.
   * @param hosts Hosts whose requests this policy paces, such as api.example or *.cdn.example:8443.
   * @param outbound Whether the limit is the application's own, and not its caller's. Hosts imply
   *     it.
   * @param maxPause The longest that a host's answer may pause a key. The default is 10m.
   * @param cost Permits per call, as a whole number or an expression. The default is 1.
   * @param finalCost An expression for what a call really cost. The cost is then its estimate.
   * @param condition An expression that skips the policy when false.
   * @param count Which calls stay counted: all, failures, or an expression.
   * @param tier An expression that picks a limit from tiers.
   * @param tiers Limits by tier.
   * @param limitFrom An expression that gives a key's own limit, as text or as a count, or null.
   * @param zone The time zone of calendar rates, or an expression over #key. The default is UTC.
   * @param billingDay The day on which a month starts afresh, or an expression over #key.
   * @param maxHold How long a call may hold its place under concurrent. The default is 1h.
   * @param banAfter How many refusals within what time ban a key, such as 20/1m.
   * @param banFor How long a ban lasts.
   * @param notifyAt Shares of the longest rate at which an event is published, such as "80%, 100%".
   * @param showKeys Whether this policy's keys are listed in clear.
   * @param shareBy Who shares a key's rolling rates and places fairly. It has the forms of a key.
   * @param weight A share's weight from 1 to 100, or an expression. The default is 1.
   * @param maxWait How long a caller may wait for a turn. The default is 0s.
   * @param maxQueue How many callers may wait for one key. The default is 100.
   * @param maxBlockedThreads How many platform threads may wait at once. The default is 50.
   * @param afterAuthentication Whether the filter applies this policy after Spring Security. By
   *     default it does if a key or expression mentions the principal.
   * @param mode Whether the policy refuses, only counts, or does nothing.
   * @param maxKeys The most keys that are kept apart, if slidegate.max-memory allows so many.
   * @param store Where this policy's windows are kept.
   * @param onStoreFailure How calls are decided while the shared store is slow or gone.
   * @param prefetch How many permits an instance may take from the shared store in advance for a
   *     busy key.
   * @param credits Whether a call past the quota spends the key's prepaid balance. It needs store:
   *     jdbc.
   * @param history How long each key's usage is kept by day, such as 400d. It needs store: jdbc and
   *     show-keys.
   * @param status The HTTP status of a refusal, from 400 to 599. The default is 429.
   * @param message What a refused client is told, in the problem details or on the page.
   */
  public record Policy(
      @Nullable String limit,
      @DefaultValue("sliding-window") Algorithm algorithm,
      @Nullable String subWindows,
      @Nullable String burst,
      @Nullable String key,
      @DefaultValue List<String> paths,
      @DefaultValue List<String> excludePaths,
      @DefaultValue List<String> methods,
      @DefaultValue List<String> hosts,
      @Nullable Boolean outbound,
      @Nullable String maxPause,
      @Nullable String cost,
      @Nullable String finalCost,
      @Nullable String condition,
      @Nullable String count,
      @Nullable String tier,
      @DefaultValue Map<String, String> tiers,
      @Nullable String limitFrom,
      @Nullable String zone,
      @Nullable String billingDay,
      @Nullable String maxHold,
      @Nullable String banAfter,
      @Nullable String banFor,
      @Nullable String notifyAt,
      @DefaultValue("false") boolean showKeys,
      @Nullable String shareBy,
      @Nullable String weight,
      @Nullable String maxWait,
      @Nullable String maxQueue,
      @Nullable String maxBlockedThreads,
      @Nullable Boolean afterAuthentication,
      @DefaultValue("enforce") Mode mode,
      @Nullable String maxKeys,
      @Nullable StoreKind store,
      @DefaultValue("share") OnStoreFailure onStoreFailure,
      @Nullable String prefetch,
      @DefaultValue("false") boolean credits,
      @Nullable String history,
      @Nullable String status,
      @Nullable String message) {}

  /**
   * Settings for HTTP.
   *
   * @param headers Which headers tell clients about their limits.
   * @param trustedProxies Addresses or CIDR ranges whose forwarding header is believed.
   * @param clientIpHeader The header in which trusted proxies name the client.
   * @param exemptIps Addresses or CIDR ranges of clients that no policy limits.
   * @param ipv6Prefix Length of the subnet by which IPv6 clients are counted.
   */
  public record Http(
      @DefaultValue("standard") HeaderStyle headers,
      @DefaultValue List<String> trustedProxies,
      @DefaultValue("X-Forwarded-For") String clientIpHeader,
      @DefaultValue List<String> exemptIps,
      @DefaultValue("64") String ipv6Prefix) {}

  /**
   * Settings for Redis. The connection comes from spring.data.redis.
   *
   * @param timeout All the time that one policy's decision may spend on Redis, connecting included.
   * @param prefix Start of every Redis key. The default is "slidegate:" and the application's name.
   */
  public record Redis(@DefaultValue("100ms") String timeout, @Nullable String prefix) {}

  /**
   * Settings for the SQL store. The connection comes from the bean slidegateDataSource, or else the
   * application's DataSource.
   *
   * @param timeout All the time that one policy's decision may spend on the database.
   * @param prefix Instances with the same one share limits. The default is the application's name.
   * @param tablePrefix Start of the tables' names, which may name a schema.
   * @param initializeSchema Whether missing tables are created.
   */
  public record Jdbc(
      @DefaultValue("500ms") String timeout,
      @Nullable String prefix,
      @DefaultValue("slidegate_") String tablePrefix,
      @DefaultValue("true") boolean initializeSchema) {}
}
