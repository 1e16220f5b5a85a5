package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.figures.Figures;
import dev.slidegate.internal.figures.FiguresView;
import dev.slidegate.internal.figures.Instance;
import dev.slidegate.internal.policy.LabelledKey;
import dev.slidegate.internal.policy.Policies;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.SettingException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** Makes the reports of one request, all from the same view of each store's figures. */
final class Reports {
  private final Rules rules;
  private final Policies catalogue;
  private final Map<Figures, FiguresView> views = new HashMap<>();

  /**
   * The endpoint's root.
   *
   * @param policies a {@link PolicyReport} or a {@link PolicyBrief} by name
   * @param unreadable in a search, the policies whose store did not answer
   */
  record Overview(
      boolean enabled,
      boolean writable,
      List<InstanceReport> instances,
      Map<String, ?> policies,
      @Nullable List<String> unreadable,
      @Nullable String diskError)
      implements OperationResponseBody {}

  /**
   * The one that answers is {@code self}. The figures of each are from when it was {@code heard}.
   */
  record InstanceReport(
      String id, String host, long pid, String started, String heard, boolean self) {}

  Reports(Rules rules) {
    this.rules = rules;
    this.catalogue = rules.registry().catalogue();
  }

  FiguresView view(Policy policy) {
    return views.computeIfAbsent(
        catalogue.figures(policy),
        figures -> {
          policy.whenFresh().join();
          return figures.view();
        });
  }

  Overview overview(boolean writable, boolean brief) {
    Map<String, Object> policies = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Policy policy : catalogue.all()) {
      FiguresView view = view(policy);
      policies.put(
          policy.name(), brief ? PolicyBrief.of(policy, rules, view) : listed(policy, null));
    }
    return new Overview(
        catalogue.isEnabled(),
        writable,
        instances(),
        policies,
        null,
        catalogue.directory().error());
  }

  /** One key under every policy that knows of it. */
  Overview search(boolean writable, @Nullable String key, @Nullable String label) {
    NamedKey.requireOne(key, label);
    Map<FiguresView, LabelledKey> listed = label == null ? Map.of() : listedAnywhere(label);
    Map<String, Object> policies = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    List<String> unreadable = new ArrayList<>();
    for (Policy policy : catalogue.all()) {
      Limiter limiter = rules.registry().limiter(policy.name());
      LabelledKey known = listed.get(view(policy));
      if (label != null && known == null) {
        continue;
      }
      try {
        KeyReading reading =
            read(
                limiter,
                known == null ? named(limiter, key, null) : new NamedKey(known, List.of(known)));
        if (reading.seen()) {
          policies.put(policy.name(), listed(policy, reading));
        }
      } catch (StoreFailure e) {
        unreadable.add(policy.name());
      }
    }
    return new Overview(
        catalogue.isEnabled(),
        writable,
        instances(),
        policies,
        unreadable,
        catalogue.directory().error());
  }

  /** For each store by itself, since each has its own labels and digests. */
  private Map<FiguresView, LabelledKey> listedAnywhere(String label) {
    Map<FiguresView, LabelledKey> listed = new HashMap<>();
    for (Policy policy : catalogue.all()) {
      NamedKey.listedLately(policy, view(policy), label)
          .forEach(key -> listed.putIfAbsent(view(policy), key));
    }
    if (listed.isEmpty()) {
      throw new SettingException(
              "is in no listing of the last five minutes", "Send the key itself.")
          .at("label", label);
    }
    return listed;
  }

  NamedKey named(Limiter limiter, @Nullable String key, @Nullable String label) {
    return NamedKey.of(limiter, key, label, () -> view(limiter.policy()));
  }

  KeyReading read(Limiter limiter, NamedKey key) {
    return KeyReading.of(limiter, key, hasOwnCalendars(limiter.policy()), view(limiter.policy()));
  }

  /** Whether a key's calendar may be another than that of UTC. */
  boolean hasOwnCalendars(Policy policy) {
    var lookup = rules.definition(policy).rule().lookup();
    return lookup.zone() != null || lookup.billingDay() != null;
  }

  private PolicyReport listed(Policy policy, @Nullable KeyReading key) {
    return PolicyReport.of(
        policy, rules, FleetReport.of(policy, view(policy), false), null, key, null);
  }

  PolicyReport single(
      Policy policy, boolean brief, @Nullable KeyReading key, @Nullable LimitChange change) {
    return PolicyReport.of(
        policy,
        rules,
        FleetReport.of(policy, view(policy), !brief),
        brief ? null : AuditEntry.of(policy),
        key,
        change);
  }

  private List<InstanceReport> instances() {
    Instance self = catalogue.self();
    Map<String, InstanceReport> instances = new TreeMap<>();
    instances.put(
        self.id(),
        report(self, catalogue.timer().wallClock().instant(catalogue.timer().nowNanos()), true));
    views.values().stream()
        .flatMap(view -> view.members().stream())
        .forEach(
            member ->
                instances.putIfAbsent(
                    member.instance().id(), report(member.instance(), member.heard(), false)));
    return List.copyOf(instances.values());
  }

  private static InstanceReport report(Instance instance, Instant heard, boolean self) {
    return new InstanceReport(
        instance.id(),
        instance.host(),
        instance.pid(),
        KeyListing.format(instance.started()),
        KeyListing.format(heard),
        self);
  }
}
