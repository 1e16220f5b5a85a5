package dev.slidegate.internal.actuate;

import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.policy.LabelledKey;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.StoreWriteException;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out what an operator does to one key, and says what it did. */
final class KeyControls {
  private final Limiter limiter;
  private final Policy policy;
  private final NamedKey named;
  private final AuditNote audit;
  private final String name;
  private final Supplier<KeyReading> reading;

  KeyControls(Limiter limiter, NamedKey named, AuditNote audit, Supplier<KeyReading> reading) {
    this.reading = reading;
    this.limiter = limiter;
    this.policy = limiter.policy();
    this.named = named;
    this.audit = audit;
    this.name = named + " of policy " + policy.name();
  }

  String change(
      @Nullable String limit,
      @Nullable String pause,
      @Nullable String duration,
      @Nullable String until,
      @Nullable String window) {
    if ((limit == null) == (pause == null)) {
      throw new SettingException(
          "A request with a key needs either a limit or a pause",
          "Send one, as in {\"key\": \"acme\", \"limit\": \"500/1m\"} or {\"key\": \"acme\", \"pause\": \"10m\"}.");
    }
    Limit parts = limit == null ? null : Fields.limit(policy, limit);
    if (window != null && (limit == null || parts != null)) {
      throw new SettingException("has no meaning here", "Send it only to remove an override.")
          .at("window", window);
    }
    if (parts != null) {
      return override(parts, lasting(duration, until, parts));
    }
    if (pause != null && Fields.is("on", "pause", pause)) {
      if (duration == null && until == null) {
        throw new SettingException(
            "The pause has no end", "Send until with it, or a time such as 10m in place of on.");
      }
      return pause(lasting(duration, until, null));
    }
    requireNo("duration", duration);
    requireNo("until", until);
    if (pause == null) {
      return removeOverride(window);
    }
    return Fields.is("off", "pause", pause)
        ? resume()
        : pause(Fields.durationNanos("pause", pause));
  }

  private long lasting(@Nullable String duration, @Nullable String until, @Nullable Limit parts) {
    if (duration != null && until != null) {
      throw new SettingException("The request has both a duration and until", "Send one of them.");
    }
    if (until != null) {
      return Until.nanos(policy, until, reading, parts);
    }
    return duration == null ? Row.FOREVER : Fields.durationNanos("duration", duration);
  }

  private static void requireNo(String field, @Nullable String text) {
    if (text != null) {
      throw new SettingException(
              "has no meaning here",
              "Send it only with the limit of an override, or with the pause on.")
          .at(field, text);
    }
  }

  private String override(Limit parts, long durationNanos) {
    String end =
        durationNanos == Row.FOREVER ? "it is removed" : instant(policy.nowNanos() + durationNanos);
    String done =
        Audit.write(
            policy,
            "override the limit of " + name + " with " + parts + " until " + end,
            audit,
            () -> {
              policy.overrides().put(named.key(), parts.toString(), durationNanos, audit);
              return "Overrode the limit of " + name + " with " + parts + " until " + end;
            });
    return done + "." + resultingLimit() + reach();
  }

  private String removeOverride(@Nullable String window) {
    List<String> windows =
        window == null ? null : Stream.of(window.split(",", -1)).map(this::windowName).toList();
    String what =
        "override of " + name + (window == null ? "" : " for " + SettingException.quote(window));
    Predicate<String> removal =
        key ->
            windows == null
                ? policy.overrides().remove(key)
                : policy.overrides().remove(key, windows);
    return Audit.write(
            policy,
            "remove the " + what,
            audit,
            () -> (inAnyForm(removal) ? "Removed the " : "Found no ") + what)
        + "."
        + resultingLimit();
  }

  /** As listings spell it. */
  private String windowName(String text) {
    return Stream.of("concurrent", "unlimited")
        .filter(word -> Fields.is(word, "window", text))
        .findFirst()
        .orElseGet(() -> Fields.window(policy, text).window());
  }

  private String pause(long durationNanos) {
    String end = instant(policy.nowNanos() + durationNanos);
    String done =
        Audit.write(
            policy,
            "pause " + name + " until " + end,
            audit,
            () ->
                policy.closed().pause(named.key(), durationNanos, audit)
                    ? "Paused " + name + " until " + end
                    : "Left " + name + " as it was: it is closed until " + end + " or later");
    Mode mode = policy.settings().mode();
    return done
        + "."
        + reach()
        + (mode == Mode.ENFORCE
            ? ""
            : " The policy's mode is " + Names.of(mode) + ", so it refuses nobody now.");
  }

  private String resume() {
    return Audit.write(
            policy,
            "resume " + name,
            audit,
            () ->
                (inAnyForm(policy.closed()::resume) ? "Resumed " : "Found no pause or ban of ")
                    + name)
        + ".";
  }

  String reset() {
    boolean closed = named.forms().stream().anyMatch(form -> policy.closure(form.key()) != null);
    List<Limiter.Inspection> before =
        named.forms().stream().flatMap(form -> inspection(form).stream()).toList();
    String done =
        Audit.write(
            policy,
            "reset " + name,
            audit,
            () -> {
              StoreWriteException.inSteps(
                  named.forms().stream()
                      .<Runnable>map(form -> () -> policy.reset(form.key()))
                      .toList());
              return "Reset " + name + (closed ? " and lifted its pause or ban" : "");
            });
    if (before.size() < named.forms().size()
        || before.stream().anyMatch(KeyControls::mayHaveCounted)) {
      return done
          + (policy.isRemote()
              ? ". Every instance follows within a second."
              : " on this instance.");
    }
    return "Nothing was counted for this key, %s, under policy %s%s.%s"
        .formatted(
            SettingException.quote(named.key().label()),
            policy.name(),
            policy.isRemote() ? "" : " on this instance",
            before.stream().anyMatch(each -> each.source() == LimitChoice.Source.UNKNOWN)
                ? " Its own limit may have other windows, which were reset too."
                : " Check its spelling and letter case.");
  }

  /** Where the key's limit cannot be looked up, any window is taken. */
  String reset(String windowText) {
    Rate asked = Fields.window(policy, windowText);
    List<Runnable> steps = new ArrayList<>();
    Limit limit = policy.settings().limit();
    for (LabelledKey form : named.forms()) {
      Limiter.Inspection now = limiter.inspect(form.key());
      Limit own = now.next().appliedLimit();
      own.rates().stream()
          .filter(rate -> rate.windowNanos() == asked.windowNanos())
          .findFirst()
          .or(
              () ->
                  Optional.of(asked)
                      .filter(
                          rate ->
                              now.calendar() == null || now.source() == LimitChoice.Source.UNKNOWN))
          .ifPresent(rate -> steps.add(() -> policy.reset(form.key(), own, rate)));
      limit = own;
    }
    if (steps.isEmpty()) {
      throw new SettingException("is no window of the key's limit", "That limit is " + limit + ".")
          .at("window", windowText);
    }
    String what = "the window " + asked.window() + " of " + name;
    return Audit.write(
            policy,
            "reset " + what,
            audit,
            () -> {
              StoreWriteException.inSteps(steps);
              return "Reset " + what;
            })
        + (policy.isRemote() ? ". Every instance follows within a second." : " on this instance.")
        + (named.forms().stream().anyMatch(form -> policy.closure(form.key()) != null)
            ? " It is still paused or banned."
            : "");
  }

  private static boolean mayHaveCounted(Limiter.Inspection inspection) {
    Usage usage = inspection.usage();
    return usage.degraded()
        || usage.closedUntil() != null
        || usage.rates().stream()
            .anyMatch(rate -> rate.used() > 0 && !rate.window().equals("concurrent"));
  }

  private String resultingLimit() {
    return inspection(named.key())
        .map(
            now ->
                (now.source() == LimitChoice.Source.UNKNOWN
                        ? " Unless its request gives it another, its limit is now "
                        : " Its limit is now ")
                    + now.next().appliedLimit()
                    + ".")
        .orElse("");
  }

  /** Empty if the application's look-up fails for this key, which must not stop a write. */
  private Optional<Limiter.Inspection> inspection(LabelledKey form) {
    try {
      return Optional.of(limiter.inspect(form.key()));
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }

  private boolean inAnyForm(Predicate<String> removal) {
    boolean found = false;
    for (LabelledKey form : named.forms()) {
      found |= removal.test(form.key());
    }
    return found;
  }

  private String reach() {
    return policy.isRemote()
        ? " Every instance follows within a second."
        : policy.outlivesRestart()
            ? " This holds for this instance, also after a restart."
            : " This holds for this instance until it restarts.";
  }

  private String instant(long nanos) {
    return KeyListing.instant(policy, nanos);
  }
}
