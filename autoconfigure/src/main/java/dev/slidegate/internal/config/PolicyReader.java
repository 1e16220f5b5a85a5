package dev.slidegate.internal.config;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Burst;
import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.rule.HostPattern;
import dev.slidegate.internal.rule.LookupSettings;
import dev.slidegate.internal.rule.OutboundSettings;
import dev.slidegate.internal.rule.PolicyDefinition;
import dev.slidegate.internal.rule.RefusalSettings;
import dev.slidegate.internal.rule.Route;
import dev.slidegate.internal.rule.RuleSettings;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.waiting.WaitSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Checks one policy's properties against each other, and fills in the defaults. */
final class PolicyReader {
  private static final Log LOG = LogFactory.getLog(PolicyReader.class);
  static final int MAX_WAITERS = 1_000_000;
  private static final String DEFAULT_MAX_PAUSE = "10m";

  private final String name;
  private final SlidegateProperties.Policy typed;

  PolicyReader(String name, SlidegateProperties.Policy typed) {
    this.name = name;
    this.typed = typed;
  }

  PolicyDefinition read(StoreKind defaultStore) {
    AlgorithmSettings counting = counting();
    Limit limit =
        limit(
            counting,
            "limit",
            required("limit", typed.limit(), "", "Set it, as in limit: 100/1m."));
    Map<String, Limit> tiers = tiers(counting);
    List<Limit> limits = Stream.concat(Stream.of(limit), tiers.values().stream()).toList();
    warnOfLargeBurst(limits);
    checkShares(limits);
    Storage storage =
        new Storage(
            Objects.requireNonNullElse(typed.store(), defaultStore),
            number("max-keys", typed.maxKeys(), 1, Integer.MAX_VALUE, Integer.MAX_VALUE),
            typed.onStoreFailure(),
            prefetch(),
            typed.credits(),
            BillingReader.historyDays(setting("history", typed.history())));
    BillingReader.check(storage, typed, limits, this::where);
    OutboundSettings outbound = outbound();
    RuleSettings rule = rule();
    return new PolicyDefinition(
        new PolicySettings(
            name,
            counting,
            limit,
            new Tiers(tiers),
            typed.mode(),
            waiting(),
            storage,
            PerKeyReader.read(typed, this::setting, rule.lookup(), limit)),
        rule,
        outbound == null ? route(rule) : null,
        outbound,
        refusal(outbound != null));
  }

  private RefusalSettings refusal(boolean outbound) {
    if (outbound && (typed.status() != null || typed.message() != null)) {
      throw new SettingException(
          where(typed.status() != null ? "status" : "message")
              + " is set, but a client always gets a 503 for an outbound policy",
          "Remove it.");
    }
    return new RefusalSettings(
        number("status", typed.status(), 400, 599, RefusalSettings.DEFAULT.status()),
        typed.message());
  }

  private void checkShares(List<Limit> limits) {
    if (typed.shareBy() == null) {
      // Elsewhere an annotation may say who shares.
      reject(
          "weight",
          typed.weight() != null && !(typed.paths().isEmpty() && typed.hosts().isEmpty()),
          " is set, but there is no share-by");
      return;
    }
    reject(
        "share-by",
        typed.limitFrom() == null
            && limits.stream()
                .allMatch(limit -> limit.hasCalendar() && !limit.shared().held().counts()),
        " is set, but the limit has only calendar rates, which are not shared");
    reject(
        "prefetch",
        prefetch() > 0,
        " is set, but under share-by each call is decided by the store");
    if (typed.algorithm() == Algorithm.LEAKY_BUCKET && waiting().maxWaitNanos() == 0) {
      throw new SettingException(
          where("share-by")
              + " is set, but a leaky-bucket can be shared only among callers who wait",
          "Set max-wait above 0s, or use another algorithm.");
    }
  }

  private int prefetch() {
    int permits = number("prefetch", typed.prefetch(), 0, Integer.MAX_VALUE, 0);
    if (permits > 0 && !typed.algorithm().isSliding()) {
      throw new SettingException(
          where("prefetch")
              + " is set, but the policy's algorithm is "
              + Names.of(typed.algorithm()),
          "Use sliding-window or sliding-log, or remove it.");
    }
    return permits;
  }

  private AlgorithmSettings counting() {
    requireAlgorithm("sub-windows", typed.subWindows(), Algorithm.SLIDING_WINDOW);
    requireAlgorithm("burst", typed.burst(), Algorithm.TOKEN_BUCKET);
    Setting burst = setting("burst", typed.burst());
    return new AlgorithmSettings(
        typed.algorithm(),
        number(
            "sub-windows",
            typed.subWindows(),
            1,
            AlgorithmSettings.MAX_SUB_WINDOWS,
            AlgorithmSettings.DEFAULT_SUB_WINDOWS),
        burst == null ? Burst.DEFAULT : burst.read(Burst::parse));
  }

  private void requireAlgorithm(String setting, @Nullable String value, Algorithm user) {
    if (value != null && typed.algorithm() != user) {
      throw new SettingException(
          where(setting) + " is set, but " + Names.of(typed.algorithm()) + " does not use it",
          "Remove it, or set algorithm: " + Names.of(user) + ".");
    }
  }

  private Limit limit(AlgorithmSettings counting, String setting, String text) {
    return new Setting(where(setting), text).read(rates -> counting.limit(name, rates));
  }

  private Map<String, Limit> tiers(AlgorithmSettings counting) {
    if (typed.tier() != null && typed.tiers().isEmpty()) {
      throw new SettingException(
          where("tier") + " has no tiers to pick from", "List them, as in tiers.pro: 100/1s.");
    }
    if (!typed.tiers().isEmpty()) {
      required(
          "tier",
          typed.tier(),
          ", so its tiers would never apply",
          "Add an expression that picks one, as in tier: \"@plans.of(#key)\".");
      if (counting.burst() instanceof Burst.Count) {
        throw new SettingException(
            where("burst") + " is a count, which cannot suit every tier",
            "Give it as a time, such as 2s.");
      }
    }
    Map<String, Limit> tiers = new LinkedHashMap<>();
    typed.tiers().forEach((tier, text) -> tiers.put(tier, limit(counting, "tiers." + tier, text)));
    return tiers;
  }

  private void warnOfLargeBurst(List<Limit> limits) {
    limits.stream()
        .flatMap(limit -> limit.rates().stream())
        .filter(rate -> rate.quota() > 2 * rate.count())
        .findFirst()
        .ifPresent(
            rate ->
                LOG.warn(
                    "%s lets %s calls pass at once, which is more than twice the rate of %s."
                        .formatted(where("burst"), rate.capacity(), rate)));
  }

  private WaitSettings waiting() {
    if (typed.algorithm() == Algorithm.LEAKY_BUCKET) {
      required(
          "max-wait",
          typed.maxWait(),
          ", and a leaky-bucket spaces calls by making them wait",
          "Set how long they may, or 0s to refuse every call that comes early.");
    }
    Setting maxWait = setting("max-wait", typed.maxWait());
    return new WaitSettings(
        maxWait == null ? WaitSettings.DEFAULT.maxWaitNanos() : maxWait.read(Durations::parseNanos),
        number("max-queue", typed.maxQueue(), 0, MAX_WAITERS, WaitSettings.DEFAULT.maxQueue()),
        number(
            "max-blocked-threads",
            typed.maxBlockedThreads(),
            0,
            MAX_WAITERS,
            WaitSettings.DEFAULT.maxBlockedThreads()));
  }

  private RuleSettings rule() {
    Setting count = "all".equalsIgnoreCase(typed.count()) ? null : setting("count", typed.count());
    String key = typed.key() == null && !typed.hosts().isEmpty() ? "host" : typed.key();
    if (count != null || (!typed.paths().isEmpty() && typed.shareBy() == null)) {
      required(
          "key",
          key,
          ", and in one shared window a single client could lock out all",
          "Say who is counted, as in key: ip, or write key: global if you mean it.");
    }
    return new RuleSettings(
        setting("key", key),
        setting("cost", typed.cost()),
        setting("final-cost", typed.finalCost()),
        setting("condition", typed.condition()),
        count,
        setting("share-by", typed.shareBy()),
        setting("weight", typed.weight()),
        new LookupSettings(
            setting("limit-from", typed.limitFrom()),
            setting("tier", typed.tier()),
            setting("zone", typed.zone()),
            setting("billing-day", typed.billingDay())));
  }

  private @Nullable Route route(RuleSettings rule) {
    if (typed.paths().isEmpty()) {
      if (!typed.excludePaths().isEmpty()
          || !typed.methods().isEmpty()
          || typed.afterAuthentication() != null) {
        throw new SettingException(
            where("paths")
                + " is missing, so exclude-paths, methods and after-authentication have no effect",
            "Add the paths, such as /**, or remove those settings.");
      }
      return null;
    }
    return route(
        typed.paths(),
        Objects.requireNonNullElse(typed.afterAuthentication(), rule.mentionsPrincipal()));
  }

  private Route route(List<String> paths, boolean afterAuthentication) {
    List<String> patterns = RouteText.patterns(list("paths", paths));
    if (patterns.isEmpty()) {
      LOG.warn(where("paths") + " has no pattern, so the policy meets no request.");
    }
    return new Route(
        patterns,
        RouteText.patterns(list("exclude-paths", typed.excludePaths())),
        list("methods", typed.methods()).read(RouteText::methods),
        afterAuthentication);
  }

  private @Nullable OutboundSettings outbound() {
    List<HostPattern> hosts = RouteText.hosts(list("hosts", typed.hosts()));
    if (hosts.isEmpty() && !typed.hosts().isEmpty()) {
      throw new SettingException(
          where("hosts") + " names no host, so the policy would pace nothing",
          "List them, as in hosts: api.partner.example.");
    }
    boolean outbound = Objects.requireNonNullElse(typed.outbound(), !hosts.isEmpty());
    reject(
        "outbound", !outbound && !hosts.isEmpty(), " is false, but hosts makes a policy outbound");
    reject(
        "max-pause",
        hosts.isEmpty() && typed.maxPause() != null,
        " is set, but only the answers of hosts cause a pause");
    if (!outbound) {
      return null;
    }
    reject(
        "after-authentication",
        typed.afterAuthentication() != null,
        " is set, but the filter applies no outbound policy");
    if (hosts.isEmpty()
        && !(typed.paths().isEmpty()
            && typed.excludePaths().isEmpty()
            && typed.methods().isEmpty())) {
      throw new SettingException(
          where("hosts") + " is missing, so the outbound policy's paths and methods narrow nothing",
          "Add the hosts, or remove outbound to limit incoming requests.");
    }
    Setting maxPause =
        new Setting(
            where("max-pause"), Objects.requireNonNullElse(typed.maxPause(), DEFAULT_MAX_PAUSE));
    return new OutboundSettings(
        hosts,
        route(typed.paths().isEmpty() ? List.of("/**") : typed.paths(), false),
        Duration.ofNanos(maxPause.read(Durations::parseNanos)));
  }

  private void reject(String setting, boolean wrong, String why) {
    if (wrong) {
      throw new SettingException(where(setting) + why, "Remove it.");
    }
  }

  private int number(String setting, @Nullable String text, int min, int max, int otherwise) {
    return text == null
        ? otherwise
        : new Setting(where(setting), text).read(digits -> (int) Numbers.parse(digits, min, max));
  }

  private String required(String setting, @Nullable String value, String why, String remedy) {
    if (value == null) {
      throw new SettingException(where(setting) + " is missing" + why, remedy);
    }
    return value;
  }

  private Setting list(String setting, List<String> items) {
    return new Setting(where(setting), String.join(",", items));
  }

  private @Nullable Setting setting(String setting, @Nullable String text) {
    return text == null ? null : new Setting(where(setting), text);
  }

  private String where(String setting) {
    return "slidegate.policies." + name + "." + setting;
  }
}
