package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.Rule;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** One annotated method's rules, and the way of waiting that suits its return type. */
final class LimitedMethod {
  private static final String PUBLISHERS = "reactor.core.publisher.";

  private final Method method;
  private final Rule[] rules;
  private final List<Policy> policies;
  private final Map<Rule, Fallback> fallbacks;
  private final Admitter admitter;
  private final Exchange.Finder exchanges;
  private final Style style;

  private enum Style {
    BLOCKING,
    FUTURE,
    MONO,
    FLUX
  }

  LimitedMethod(
      Method method,
      List<Rule> rules,
      Map<Rule, Fallback> fallbacks,
      Admitter admitter,
      Exchange.Finder exchanges) {
    this.method = method;
    this.rules = rules.toArray(Rule[]::new);
    this.policies = rules.stream().map(Rule::policy).distinct().toList();
    this.fallbacks = fallbacks;
    this.admitter = admitter;
    this.exchanges = exchanges;
    this.style = styleOf(method.getReturnType());
  }

  private static Style styleOf(Class<?> type) {
    if (type == CompletionStage.class || type == CompletableFuture.class) {
      return Style.FUTURE;
    }
    return switch (type.getName()) {
      case PUBLISHERS + "Mono" -> Style.MONO;
      case PUBLISHERS + "Flux", "org.reactivestreams.Publisher" -> Style.FLUX;
      default -> Style.BLOCKING;
    };
  }

  List<Rule> rules() {
    return List.of(rules);
  }

  @Nullable Object invoke(ProxyMethodInvocation invocation) throws Throwable {
    return switch (style) {
      case BLOCKING -> invokeBlocking(invocation);
      case FUTURE -> FutureCalls.invoke(() -> prepare(invocation));
      case MONO -> ReactiveCalls.mono(() -> prepare(invocation));
      case FLUX -> ReactiveCalls.flux(() -> prepare(invocation));
    };
  }

  private @Nullable Object invokeBlocking(ProxyMethodInvocation invocation) throws Throwable {
    LimitedCall call = prepare(invocation);
    Admission admission = call.acquire();
    if (!admission.allowed()) {
      return call.answerRefusal(admission);
    }
    Object result;
    try {
      result = invocation.proceed();
    } catch (Throwable thrown) {
      call.end(admission, null, thrown);
      throw thrown;
    }
    call.end(admission, result, null);
    return result;
  }

  /** Works out the charges, on the caller's thread, where its request can be found. */
  private LimitedCall prepare(ProxyMethodInvocation invocation) {
    Exchange exchange = exchanges.current();
    Exchange handled = exchange != null && exchange.isHandledBy(method) ? exchange : null;
    Call call = Call.of(exchange, invocation.getArguments());
    List<Policy> repeated =
        handled == null ? List.of() : policies.stream().filter(handled::repeats).toList();
    Charges charges = new Charges(rules.length);
    for (Rule rule : rules) {
      if (!repeated.contains(rule.policy())) {
        charges.add(rule, call);
      }
    }
    return new LimitedCall(invocation, charges, handled, fallbacks, admitter);
  }
}
