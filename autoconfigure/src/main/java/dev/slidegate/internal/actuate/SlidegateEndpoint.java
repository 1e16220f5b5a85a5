package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.SettingException;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.lang.Nullable;
import org.springframework.util.MimeTypeUtils;
import org.springframework.util.StringUtils;

/** The routes of {@code /actuator/slidegate}, and the status that each failure gets. */
@WebEndpoint(id = SlidegateEndpoint.ID, defaultAccess = Access.READ_ONLY)
@SuppressWarnings("deprecation") // Boot 3.5 knows an optional parameter only by Spring's @Nullable.
public final class SlidegateEndpoint {
  public static final String ID = "slidegate";

  /** The one property that allows changes and resets. */
  public static final String ACCESS_PROPERTY = "management.endpoint.slidegate.access";

  private final Rules rules;
  private final Registry registry;
  private final Controls controls;
  private final Dashboard dashboard = new Dashboard();

  private final boolean writable;

  /** What a write did, or why a request failed. */
  record Message(String message) implements OperationResponseBody {}

  public SlidegateEndpoint(Rules rules, boolean writable) {
    this.rules = rules;
    this.registry = rules.registry();
    this.controls = new Controls(registry);
    this.writable = writable;
    registry.catalogue().recordAll();
  }

  @ReadOperation
  WebEndpointResponse<Object> overview(
      @Nullable String key, @Nullable String label, @Nullable String brief) {
    try {
      Reports reports = new Reports(rules);
      return new WebEndpointResponse<>(
          key == null && label == null
              ? reports.overview(writable, "true".equals(brief))
              : reports.search(writable, key, label));
    } catch (SettingException e) {
      return failure(400, e.problem() + " " + e.remedy());
    }
  }

  /** Spring prefers the JSON above unless a client names HTML, as a browser does. */
  @ReadOperation(produces = "text/html;charset=UTF-8")
  String dashboard() {
    return dashboard.page();
  }

  @ReadOperation
  WebEndpointResponse<Object> inspect(
      @Selector String policy,
      @Nullable String key,
      @Nullable String label,
      @Nullable String limit,
      @Nullable String scope,
      @Nullable String instance,
      @Nullable String brief) {
    Reports reports = new Reports(rules);
    return on(
        instance,
        () ->
            answer(
                policy,
                limiter ->
                    reports.single(
                        limiter.policy(),
                        "true".equals(brief),
                        key == null && label == null
                            ? null
                            : reports.read(limiter, reports.named(limiter, key, label)),
                        limit == null ? null : Controls.tryOut(limiter.policy(), limit, scope))));
  }

  @ReadOperation
  WebEndpointResponse<Object> part(
      @Selector String policy,
      @Selector String part,
      @Nullable String key,
      @Nullable String from,
      @Nullable String to,
      @Nullable String last,
      @Nullable String instance) {
    return part.equals("history")
        ? answer(
            policy,
            limiter ->
                HistoryReport.of(
                    limiter.policy(), new Reports(rules).view(limiter.policy()), last, instance))
        : export(UsageExport.JSON, policy, part, key, from, to);
  }

  @ReadOperation(produces = "text/csv")
  WebEndpointResponse<Object> csv(
      @Selector String policy,
      @Selector String part,
      @Nullable String key,
      @Nullable String from,
      @Nullable String to) {
    return export(UsageExport.CSV, policy, part, key, from, to);
  }

  private WebEndpointResponse<Object> export(
      UsageExport format,
      String policy,
      String part,
      @Nullable String key,
      @Nullable String from,
      @Nullable String to) {
    if (!part.equals("usage")) {
      return failure(
          404,
          "A policy has no "
              + SettingException.quote(part)
              + " in this format. Ask for its usage, or for its history as JSON.");
    }
    return respond(
        policy,
        limiter ->
            format.answer(
                limiter,
                key == null ? null : new Reports(rules).named(limiter, key, null),
                from,
                to));
  }

  /** A request that names a key in any way never reaches the change of the whole policy. */
  @WriteOperation
  WebEndpointResponse<Object> change(
      SecurityContext caller,
      @Selector String policy,
      @Nullable String limit,
      @Nullable String mode,
      @Nullable String scope,
      @Nullable String key,
      @Nullable String label,
      @Nullable String duration,
      @Nullable String pause,
      @Nullable String credits,
      @Nullable String id,
      @Nullable String note,
      @Nullable String until,
      @Nullable String window,
      @Nullable String instance) {
    return on(
        instance,
        () ->
            write(
                policy,
                limiter -> {
                  AuditNote audit = Fields.audit(note, caller.getPrincipal());
                  if (credits != null) {
                    if (Stream.of(limit, mode, scope, duration, pause, until, window)
                        .anyMatch(Objects::nonNull)) {
                      throw new SettingException(
                          "The request has both credits and another change",
                          "Send each by itself.");
                    }
                    return KeyAccounts.topUp(
                        limiter, new Reports(rules).named(limiter, key, label), credits, id, audit);
                  }
                  if (key == null && label == null) {
                    if (until != null || window != null) {
                      String field = until != null ? "until" : "window";
                      throw new SettingException(
                          "A change of the whole policy takes no " + field,
                          "Name a key, or leave " + field + " out.");
                    }
                    String ignored =
                        ignoredWithoutKey("pause", pause) + ignoredWithoutKey("duration", duration);
                    try {
                      return controls.change(limiter.policy(), limit, mode, scope, audit) + ignored;
                    } catch (SettingException e) {
                      throw new SettingException(
                          StringUtils.trimTrailingCharacter(e.problem(), '.'),
                          e.remedy() + ignored);
                    }
                  }
                  if (mode != null || scope != null) {
                    throw new SettingException(
                        "A mode or a scope belongs to the whole policy, and this request names a key",
                        "Leave out one or the other.");
                  }
                  return keyControls(limiter, key, label, audit)
                      .change(limit, pause, duration, until, window);
                }));
  }

  private static String ignoredWithoutKey(String field, @Nullable String value) {
    return value == null ? "" : " The " + field + " was ignored, because it needs a key.";
  }

  @DeleteOperation
  WebEndpointResponse<Object> reset(
      SecurityContext caller,
      @Selector String policy,
      @Nullable String key,
      @Nullable String label,
      @Nullable String note,
      @Nullable String window) {
    return write(
        policy,
        limiter -> {
          KeyControls named =
              keyControls(limiter, key, label, Fields.audit(note, caller.getPrincipal()));
          return window == null ? named.reset() : named.reset(window);
        });
  }

  private KeyControls keyControls(
      Limiter limiter, @Nullable String key, @Nullable String label, AuditNote audit) {
    Reports reports = new Reports(rules);
    NamedKey named = reports.named(limiter, key, label);
    return new KeyControls(limiter, named, audit, () -> reports.read(limiter, named));
  }

  /**
   * Behind a load balancer, a client repeats its request until the instance that it names gets it.
   */
  private WebEndpointResponse<Object> on(
      @Nullable String instance, Supplier<WebEndpointResponse<Object>> answer) {
    String self = registry.catalogue().self().id();
    return instance == null || instance.equals(self)
        ? answer.get()
        : failure(
            409,
            "This is instance "
                + self
                + ", not "
                + SettingException.quote(instance)
                + ". Nothing was changed. Try again, or use that instance's own address.");
  }

  private WebEndpointResponse<Object> write(String policy, Function<Limiter, String> action) {
    return writable
        ? answer(policy, action.andThen(Message::new))
        : failure(403, "This endpoint is read-only. Set " + ACCESS_PROPERTY + "=unrestricted.");
  }

  private WebEndpointResponse<Object> answer(
      String policy, Function<Limiter, OperationResponseBody> action) {
    return respond(policy, limiter -> new WebEndpointResponse<>(action.apply(limiter)));
  }

  private WebEndpointResponse<Object> respond(
      String policy, Function<Limiter, WebEndpointResponse<Object>> action) {
    try {
      Limiter limiter = registry.limiter(policy);
      limiter.policy().whenFresh().join();
      return action.apply(limiter);
    } catch (SettingException e) {
      return failure(registry.find(policy) == null ? 404 : 400, e.problem() + " " + e.remedy());
    } catch (StoreFailure e) {
      return failure(503, String.valueOf(e.getMessage()));
    }
  }

  private static WebEndpointResponse<Object> failure(int status, String cause) {
    return new WebEndpointResponse<>(new Message(cause), status, MimeTypeUtils.APPLICATION_JSON);
  }
}
