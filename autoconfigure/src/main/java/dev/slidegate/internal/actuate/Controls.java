package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.policy.LiveSettings;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out an operator's changes of a whole policy, and says what they did. */
final class Controls {
  private final Registry registry;

  Controls(Registry registry) {
    this.registry = registry;
  }

  /** One at a time, so that the log's "from" is the "to" of the line before. */
  synchronized String change(
      Policy policy,
      @Nullable String limitText,
      @Nullable String modeText,
      @Nullable String scope,
      AuditNote audit) {
    if (limitText == null && modeText == null) {
      throw new SettingException(
          "The request has neither a limit nor a mode",
          "Send one or both, as in {\"limit\": \"100/1m\", \"mode\": \"shadow\"}.");
    }
    boolean fleet = isFleet(policy, scope);
    Limit limit = limitText == null ? null : Fields.limit(policy, limitText);
    Mode mode = modeText == null ? null : mode(modeText);
    UnaryOperator<LiveSettings.Change> change =
        now ->
            new LiveSettings.Change(
                limitText == null ? now.limit() : limit, modeText == null ? now.mode() : mode);

    Limit before = policy.settings().limit();
    String answer =
        fleet ? changeFleet(policy, change, audit) : changeInstance(policy, change, audit);
    registry.catalogue().publishSoon(policy);
    return Stream.concat(
            Stream.of(answer),
            new LimitChange(policy, before, policy.settings().limit()).counts().stream())
        .collect(Collectors.joining(" "));
  }

  private String changeInstance(
      Policy policy, UnaryOperator<LiveSettings.Change> change, AuditNote audit) {
    String before = state(policy.settings());
    String where = policy.isRemote() ? " on instance " + registry.catalogue().self().id() : "";
    String done =
        Audit.write(
            policy,
            "change policy " + policy.name() + where,
            audit,
            () -> {
              policy.live().changeInstance(change);
              return "Changed policy %s%s from %s to %s"
                  .formatted(policy.name(), where, before, state(policy.settings()));
            });
    return done
        + (policy.live().onInstance().equals(LiveSettings.Change.NONE)
            ? ". This instance has no change of its own now."
            : ". This holds for this instance until it restarts.");
  }

  private static String changeFleet(
      Policy policy, UnaryOperator<LiveSettings.Change> change, AuditNote audit) {
    String before = fleetState(policy);
    String done =
        Audit.write(
            policy,
            "change policy " + policy.name() + " across the fleet",
            audit,
            () -> {
              policy.live().changeFleet(change, audit.by());
              return "Changed policy %s across the fleet from %s to %s"
                  .formatted(policy.name(), before, fleetState(policy));
            });
    String here = state(policy.settings());
    return done
        + ". Every instance without a change of its own follows within a second."
        + (here.equals(fleetState(policy))
            ? ""
            : " This one has a change of its own, and stays at "
                + here
                + " until that is set to default.");
  }

  /** What a change would lead to. It changes nothing. */
  static LimitChange tryOut(Policy policy, String limitText, @Nullable String scope) {
    Limit limit = Fields.limit(policy, limitText);
    Limit onFleet = policy.live().withoutOwnChange().limit();
    return isFleet(policy, scope)
        ? new LimitChange(
            policy, onFleet, Objects.requireNonNullElse(limit, policy.configured().limit()))
        : new LimitChange(
            policy, policy.settings().limit(), Objects.requireNonNullElse(limit, onFleet));
  }

  private static boolean isFleet(Policy policy, @Nullable String scope) {
    if (scope == null
        || Fields.choice("scope", scope, List.of("instance", "fleet")).equals("instance")) {
      return false;
    }
    if (!policy.isRemote()) {
      throw new SettingException(
              "needs a shared store, but policy " + policy.name() + " is kept in memory",
              "Leave scope out and send the change to each instance, or set store to redis or jdbc.")
          .at("scope", scope);
    }
    return true;
  }

  /** Null for {@code default}. */
  private @Nullable Mode mode(String text) {
    List<String> choices =
        Stream.concat(Stream.of(Mode.values()).map(Names::of), Stream.of("default")).toList();
    String name = Fields.choice("mode", text, choices);
    if (name.equals("default")) {
      return null;
    }
    Mode mode = Mode.valueOf(name.toUpperCase(Locale.ROOT));
    if (mode != Mode.OFF && !registry.catalogue().isEnabled()) {
      throw new SettingException(
              "would turn a policy on although slidegate.enabled is false",
              "Restart with slidegate.enabled=true.")
          .at("mode", text);
    }
    return mode;
  }

  private static String fleetState(Policy policy) {
    return state(policy.live().withoutOwnChange());
  }

  private static String state(PolicySettings settings) {
    return settings.limit() + " (" + Names.of(settings.mode()) + ")";
  }
}
