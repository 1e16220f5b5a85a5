package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.Rule;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** One annotated method's rules, and the way of waiting that suits its return type. */
final class LimitedMethod {

  private final Method method;
  private final Rule[] rules;
  private final List<Policy> policies;
  private final Map<Rule, Fallback> fallbacks;
  private final Admitter admitter;
  private final Exchange.Finder exchanges;
  private final boolean outbound;
  private final Calls calls;

  LimitedMethod(
      Method method,
      List<Rule> rules,
      Map<Rule, Fallback> fallbacks,
      Admitter admitter,
      Exchange.Finder exchanges,
      boolean outbound) {
    this.method = method;
    this.rules = rules.toArray(Rule[]::new);
    this.policies = rules.stream().map(Rule::policy).distinct().toList();
    this.fallbacks = fallbacks;
    this.admitter = admitter;
    this.exchanges = exchanges;
    this.outbound = outbound;
    this.calls = Calls.of(method);
  }

  List<Rule> rules() {
    return List.of(rules);
  }

  boolean isOutbound() {
    return outbound;
  }

  Exchange.Finder exchanges() {
    return exchanges;
  }

  @Nullable Object invoke(ProxyMethodInvocation invocation) throws Throwable {
    return calls.invoke(this, invocation);
  }

  /** This method for a caller that cannot block for a round trip. A shadow policy fails no call. */
  LimitedMethod inMemory() {
    if (policies.stream().noneMatch(Policy::isRemote)) {
      return this;
    }
    for (Policy policy : policies) {
      if (policy.isRemote() && policy.settings().mode() == Mode.ENFORCE) {
        throw wouldBlock("Rate limit policy " + policy.name() + " is on Redis");
      }
    }
    List<Rule> local = rules().stream().filter(rule -> !rule.policy().isRemote()).toList();
    return new LimitedMethod(method, local, fallbacks, admitter, exchanges, outbound);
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
    for (Rule rule : rules) {
      if (!repeated.contains(rule.policy())) {
        charges.add(rule, call);
      }
    }
    return new LimitedCall(invocation, charges, handled, fallbacks, admitter);
  }
}
