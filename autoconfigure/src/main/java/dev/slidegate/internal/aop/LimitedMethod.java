package dev.slidegate.internal.aop;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.Delivery;
import dev.slidegate.internal.call.EventLoops;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.call.WayIn;
import dev.slidegate.internal.http.RemoteCalls;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.text.Names;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * One annotated method's rules, and the way of waiting that suits its caller and its return type.
 */
final class LimitedMethod {
  private final Method method;
  private final WayIn way;
  private final List<Rule> rules;
  private final List<Policy> policies;
  private final Map<Rule, Fallback> fallbacks;
  private final boolean outbound;
  private final Shared shared;
  private final Calls calls;
  private final boolean unattended;

  /**
   * What all of an application's limited methods have in common.
   *
   * @param asyncEnabled whether {@code @Async} has an effect
   */
  record Shared(
      Admitter admitter, CurrentExchange exchanges, RemoteCalls remote, boolean asyncEnabled) {}

  LimitedMethod(
      Method method,
      WayIn way,
      List<Rule> rules,
      Map<Rule, Fallback> fallbacks,
      boolean outbound,
      Shared shared) {
    this.method = method;
    this.way = way;
    this.rules = List.copyOf(rules);
    this.policies = rules.stream().map(Rule::policy).distinct().toList();
    this.fallbacks = fallbacks;
    this.outbound = outbound;
    this.shared = shared;
    this.calls = Calls.of(method);
    this.unattended =
        way.isListener()
            || (way == WayIn.ASYNC && shared.asyncEnabled && method.getReturnType() == void.class);
  }

  WayIn way() {
    return way;
  }

  List<Rule> rules() {
    return rules;
  }

  List<Rule> rulesThatAreOff() {
    return rules.stream().filter(rule -> rule.policy().settings().mode() == Mode.OFF).toList();
  }

  Map<Rule, Fallback> fallbacks() {
    return fallbacks;
  }

  boolean isOutbound() {
    return outbound;
  }

  Admitter admitter() {
    return shared.admitter;
  }

  CurrentExchange exchanges() {
    return shared.exchanges;
  }

  @Nullable Object invoke(ProxyMethodInvocation invocation) throws Throwable {
    if (unattended && !EventLoops.isCurrentThread()) {
      Exchange exchange = exchanges().current();
      if (way == WayIn.ASYNC) {
        return new UnattendedCall(this, invocation, null).invoke(calls, null);
      }
      // A request that calls a listener's method itself is there to be refused.
      if (exchange == null || exchange instanceof Delivery) {
        return new UnattendedCall(this, invocation, exchange).invoke(calls, (Delivery) exchange);
      }
    }
    return calls.invoke(this, invocation);
  }

  RuntimeException inTermsOfCaller(RateLimitExceededException refusal) {
    return way == WayIn.MCP_TOOL || way == WayIn.TOOL
        ? ToolError.of(
            Objects.requireNonNull(shared.remote.refusalOf(refusal)),
            way == WayIn.MCP_TOOL && calls instanceof BlockingCalls)
        : refusal;
  }

  /** This method for a caller that cannot block for a round trip. A shadow policy fails no call. */
  LimitedMethod inMemory() {
    if (policies.stream().noneMatch(Policy::isRemote)) {
      return this;
    }
    for (Policy policy : policies) {
      if (policy.isRemote() && policy.settings().mode() == Mode.ENFORCE) {
        throw wouldBlock(
            "Rate limit policy "
                + policy.name()
                + " has store: "
                + Names.of(policy.settings().storage().kind()));
      }
    }
    List<Rule> local = rules.stream().filter(rule -> !rule.policy().isRemote()).toList();
    return new LimitedMethod(method, way, local, fallbacks, outbound, shared);
  }

  IllegalStateException wouldBlock(String why) {
    return new IllegalStateException(
        "%s, so %s would block the event loop %s. Make the method return a Mono, or call it on Schedulers.boundedElastic()."
            .formatted(
                why,
                LimitedMethods.place(method.getDeclaringClass(), method),
                Thread.currentThread().getName()));
  }

  /** Works out the charges of one call. */
  LimitedCall prepare(ProxyMethodInvocation invocation, @Nullable Exchange exchange) {
    Exchange handled = exchange != null && exchange.isHandledBy(method) ? exchange : null;
    Call call = Call.of(exchange, invocation.getArguments());
    List<Policy> repeated =
        handled == null ? List.of() : policies.stream().filter(handled::repeats).toList();
    Charges charges = new Charges();
    for (int i = 0; i < rules.size(); i++) {
      if (!repeated.contains(rules.get(i).policy())) {
        charges.add(rules.get(i), call);
      }
    }
    return new LimitedCall(this, invocation, call, charges, handled);
  }
}
