package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.SettingException;
import java.util.Map;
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
  private final CsrfHeader.Source csrf;
  private final boolean writable;

  record Overview(boolean enabled, boolean writable, Map<String, PolicyReport> policies)
      implements OperationResponseBody {}

  /** What a write did, or why a request failed. */
  record Message(String message) implements OperationResponseBody {}

  public SlidegateEndpoint(Rules rules, boolean writable, CsrfHeader.Source csrf) {
    this.rules = rules;
    this.registry = rules.registry();
    this.controls = new Controls(registry);
    this.writable = writable;
    this.csrf = csrf;
  }

  @ReadOperation
  Overview overview() {
    Map<String, PolicyReport> policies = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Policy policy : registry.policies().all()) {
      policies.put(policy.name(), PolicyReport.of(policy, rules, null));
    }
    return new Overview(registry.policies().isEnabled(), writable, policies);
  }

  /** Spring prefers the JSON above unless a client names HTML, as a browser does. */
  @ReadOperation(produces = "text/html;charset=UTF-8")
  String dashboard() {
    return dashboard.page(writable ? csrf.current() : null);
  }

  @ReadOperation
  WebEndpointResponse<OperationResponseBody> inspect(
      @Selector String policy, @Nullable String key) {
    return answer(
        policy,
        limiter -> {
          KeyReading reading = key == null ? null : KeyReading.of(limiter, required(key));
          return PolicyReport.of(limiter.policy(), rules, reading);
        });
  }

  @WriteOperation
  WebEndpointResponse<OperationResponseBody> change(
      SecurityContext caller,
      @Selector String policy,
      @Nullable String limit,
      @Nullable String mode) {
    return write(
        policy, limiter -> controls.change(limiter.policy(), limit, mode, caller.getPrincipal()));
  }

  @DeleteOperation
  WebEndpointResponse<OperationResponseBody> reset(
      SecurityContext caller, @Selector String policy, @Nullable String key) {
    return write(policy, limiter -> controls.reset(limiter, required(key), caller.getPrincipal()));
  }

  private WebEndpointResponse<OperationResponseBody> write(
      String policy, Function<Limiter, String> action) {
    return writable
        ? answer(policy, action.andThen(Message::new))
        : failure(403, "This endpoint is read-only. Set " + ACCESS_PROPERTY + "=unrestricted.");
  }

  private WebEndpointResponse<OperationResponseBody> answer(
      String policy, Function<Limiter, OperationResponseBody> action) {
    try {
      return new WebEndpointResponse<>(action.apply(registry.limiter(policy)));
    } catch (SettingException e) {
      return failure(registry.find(policy) == null ? 404 : 400, e.problem() + " " + e.remedy());
    } catch (StoreFailure e) {
      return failure(503, String.valueOf(e.getMessage()));
    }
  }

  private static WebEndpointResponse<OperationResponseBody> failure(int status, String cause) {
    return new WebEndpointResponse<>(new Message(cause), status);
  }

  /** A blank key is more likely an unset shell variable than a wish for the shared key. */
  private static String required(@Nullable String key) {
    if (key == null || key.isBlank()) {
      throw new SettingException(
          "The key is missing",
          "Name it, as in ?key=203.0.113.7, or ?key=global for a policy with one shared window.");
    }
    return key;
  }
}
