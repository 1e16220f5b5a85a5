package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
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

  record Overview(boolean enabled, boolean writable, Map<String, PolicyReport> policies)
      implements OperationResponseBody {}

  /** What a write did, or why a request failed. */
  record Message(String message) implements OperationResponseBody {}

  public SlidegateEndpoint(Rules rules, boolean writable) {
    this.rules = rules;
    this.registry = rules.registry();
    this.controls = new Controls(registry);
    this.writable = writable;
  }

  @ReadOperation
  Overview overview() {
    Map<String, PolicyReport> policies = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Policy policy : registry.catalogue().all()) {
      policy.whenFresh().join();
      policies.put(policy.name(), PolicyReport.of(policy, rules, null, null));
    }
    return new Overview(registry.catalogue().isEnabled(), writable, policies);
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
      @Nullable String limit) {
    return answer(
        policy,
        limiter ->
            PolicyReport.of(
                limiter.policy(),
                rules,
                key == null && label == null
                    ? null
                    : KeyReading.of(limiter, NamedKey.of(limiter, key, label)),
                limit == null ? null : newWindows(limiter.policy(), limit)));
  }

  @ReadOperation
  WebEndpointResponse<Object> part(
      @Selector String policy,
      @Selector String part,
      @Nullable String key,
      @Nullable String from,
      @Nullable String to) {
    return export(UsageExport.JSON, policy, part, key, from, to);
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
              + " in this format. Ask for its usage.");
    }
    return respond(
        policy,
        limiter ->
            format.answer(limiter, key == null ? null : NamedKey.of(limiter, key, null), from, to));
  }

  private static List<String> newWindows(Policy policy, String limit) {
    return Controls.newWindows(
        policy.settings().limit(),
        Objects.requireNonNullElse(Fields.limit(policy, limit), policy.configured().limit()));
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
      @Nullable String note) {
    return write(
        policy,
        limiter -> {
          AuditNote audit = Fields.audit(note, caller.getPrincipal());
          if (credits != null) {
            if (limit != null
                || mode != null
                || scope != null
                || duration != null
                || pause != null) {
              throw new SettingException(
                  "The request has both credits and another change", "Send each by itself.");
            }
            return KeyAccounts.topUp(limiter, NamedKey.of(limiter, key, label), credits, id, audit);
          }
          if (key == null && label == null) {
            String ignored =
                ignoredWithoutKey("pause", pause) + ignoredWithoutKey("duration", duration);
            try {
              return controls.change(limiter.policy(), limit, mode, scope, audit) + ignored;
            } catch (SettingException e) {
              throw new SettingException(
                  StringUtils.trimTrailingCharacter(e.problem(), '.'), e.remedy() + ignored);
            }
          }
          if (mode != null || scope != null) {
            throw new SettingException(
                "A mode or a scope belongs to the whole policy, and this request names a key",
                "Leave out one or the other.");
          }
          return new KeyControls(limiter, NamedKey.of(limiter, key, label), audit)
              .change(limit, duration, pause);
        });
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
      @Nullable String note) {
    return write(
        policy,
        limiter ->
            new KeyControls(
                    limiter,
                    NamedKey.of(limiter, key, label),
                    Fields.audit(note, caller.getPrincipal()))
                .reset());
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
