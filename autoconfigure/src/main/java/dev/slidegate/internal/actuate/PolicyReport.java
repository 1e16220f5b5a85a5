package dev.slidegate.internal.actuate;

import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.policy.Counts;
import dev.slidegate.internal.policy.LiveSettings;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.MostRefused;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.KeyStatistics;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.time.Timing;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * One policy in the endpoint's JSON. These names are a promise, listed in docs/endpoint.md. Nulls
 * are left out.
 *
 * @param configured the limit and mode at start-up, if a live change has replaced either
 * @param changes what has been changed live, by {@code instance} and {@code fleet}
 * @param audit present only where a single policy is asked for
 * @param label present, like those up to {@code topUps}, only when a key is inspected
 * @param newWindows present, like {@code warnings}, only when a limit is tried
 */
record PolicyReport(
    String name,
    String limit,
    String mode,
    @Nullable Configured configured,
    @Nullable Map<String, Change> changes,
    Map<String, String> settings,
    List<String> appliesTo,
    long admissions,
    Map<String, Long> rejections,
    long shadowRejections,
    Queue queue,
    Times waits,
    long inFlight,
    Keys keys,
    Fullness fullness,
    StoreState store,
    List<MostRefused.Key> mostRefused,
    KeyListing overrides,
    KeyListing closed,
    FleetReport fleet,
    @Nullable List<AuditEntry> audit,
    @Nullable String label,
    @Nullable Boolean seen,
    @Nullable List<KeyListing.Entry> keyOverrides,
    @Nullable Long remaining,
    @Nullable Double retryAfter,
    @Nullable String keyLimit,
    @Nullable String limitSource,
    KeyReading.@Nullable UsageReport usage,
    @Nullable List<KeyAccounts.TopUp> topUps,
    @Nullable List<String> newWindows,
    @Nullable List<String> warnings)
    implements OperationResponseBody {
  private static final int LISTED_KEYS = 10;

  record Configured(String limit, String mode) {}

  record Change(@Nullable String limit, @Nullable String mode) {}

  record Queue(long length, long longest, int waiting) {}

  record Times(long count, double totalSeconds) {}

  record Keys(long live, long max, long overflow) {}

  record Fullness(double median, double p99, double max) {}

  record StoreState(String type, boolean available, long fallbacks, Map<String, Times> calls) {}

  static PolicyReport of(
      Policy policy,
      Rules rules,
      FleetReport fleet,
      @Nullable List<AuditEntry> audit,
      @Nullable KeyReading key,
      @Nullable LimitChange change) {
    PolicySettings spec = policy.configured();
    Counts counts = policy.counts();
    Store store = policy.store();
    MemoryStore keys = policy.local();
    KeyStatistics statistics = keys.snapshot();
    Configured now =
        new Configured(policy.settings().limit().toString(), Names.of(policy.settings().mode()));
    Configured atStart = new Configured(spec.limit().toString(), Names.of(spec.mode()));
    return new PolicyReport(
        policy.name(),
        now.limit,
        now.mode,
        now.equals(atStart) ? null : atStart,
        changes(policy.live()),
        EffectiveSettings.of(rules.definition(policy), spec, rules.keys(policy)),
        rules.appliesTo(policy),
        counts.admissions(),
        byName(Cause.values(), counts::rejections),
        counts.shadowRejections(),
        new Queue(statistics.queueLength(), statistics.queueLongest(), policy.waiting()),
        times(counts.waits()),
        policy.local().openCalls().inFlight(),
        new Keys(statistics.keys(), keys.maxKeys(), keys.overflows()),
        new Fullness(
            statistics.medianFullness(), statistics.p99Fullness(), statistics.maxFullness()),
        new StoreState(
            Names.of(policy.isRemote() ? spec.storage().kind() : StoreKind.MEMORY),
            store.isAvailable(),
            counts.fallbacks(),
            byName(StoreCounts.StoreCall.values(), outcome -> times(counts.storeCalls(outcome)))),
        policy.mostRefused().top(LISTED_KEYS),
        KeyListing.overrides(policy, policy.overrides().listed()),
        KeyListing.closed(policy),
        fleet,
        audit,
        key == null ? null : key.key().label(),
        key == null ? null : key.seen(),
        key == null
            ? null
            : KeyListing.overrides(policy, policy.overrides().listed(key.key().key())).items(),
        key == null ? null : key.remaining(),
        key == null ? null : key.retryAfterSeconds(),
        key == null ? null : key.limit(),
        key == null ? null : key.source(),
        key == null ? null : key.usage(),
        key == null ? null : KeyAccounts.topUps(policy, key.key().key()),
        change == null ? null : change.newWindows(),
        change == null ? null : change.warnings(rules.definition(policy)));
  }

  private static @Nullable Map<String, Change> changes(LiveSettings live) {
    Map<String, Change> changes = new TreeMap<>();
    Map.of("instance", live.onInstance(), "fleet", live.onFleet())
        .forEach(
            (scope, change) -> {
              Mode mode = change.mode();
              if (!change.equals(LiveSettings.Change.NONE)) {
                changes.put(
                    scope,
                    new Change(
                        Objects.toString(change.limit(), null),
                        mode == null ? null : Names.of(mode)));
              }
            });
    return changes.isEmpty() ? null : changes;
  }

  private static Times times(Timing timing) {
    return new Times(timing.count(), timing.totalSeconds());
  }

  static <E extends Enum<E>, V> Map<String, V> byName(E[] constants, Function<E, V> value) {
    Map<String, V> values = new LinkedHashMap<>();
    for (E constant : constants) {
      values.put(Names.of(constant), value.apply(constant));
    }
    return values;
  }
}
