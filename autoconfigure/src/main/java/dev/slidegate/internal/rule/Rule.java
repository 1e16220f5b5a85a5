package dev.slidegate.internal.rule;

import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.Share;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A policy as one filter route or one annotation applies it: it turns a call into a charge. */
public final class Rule {
  private static final Log LOG = LogFactory.getLog(Rule.class);

  private final Policy policy;
  private final KeyForm key;
  private final ToLongFunction<Call> cost;
  private final @Nullable ParsedExpression condition;
  private final @Nullable Sharing sharing;
  private final LimitLookup lookup;
  private final FinalCosts finalCosts;
  private final AtomicBoolean warned = new AtomicBoolean();
  private final AtomicBoolean warnedOfSharing = new AtomicBoolean();

  /** A charge whose limit is still being looked up. It comes out empty if the policy is skipped. */
  interface LaterCharge {
    CompletableFuture<Optional<Charge>> resolve(AsyncValues.Subscriber subscriber);
  }

  /** Takes what a rule charges. */
  interface Collector {
    void add(Rule rule, Charge charge);

    void addLater(Rule rule, LaterCharge charge);
  }

  Rule(Policy policy, RuleSettings text, Expressions expressions, Variables variables) {
    this.policy = policy;
    this.key = text.keyForm(expressions, variables);
    this.cost =
        text.cost() == null
            ? call -> 1
            : text.cost()
                .read(amount -> Costs.parse(amount, policy.name(), expressions, variables));
    this.condition =
        text.condition() == null
            ? null
            : text.condition().read(test -> expressions.parse(test, variables));
    this.sharing =
        text.shareBy() == null
            ? null
            : new Sharing(text.shareBy(), text.weight(), expressions, variables);
    this.lookup = new LimitLookup(policy, text.lookup(), expressions, variables);
    this.finalCosts = new FinalCosts(policy, text, expressions, variables);
  }

  public Policy policy() {
    return policy;
  }

  public KeyForm key() {
    return key;
  }

  /** Its key and, if it has one, its {@code share-by}. */
  public List<KeyForm> keyForms() {
    return sharing == null ? List.of(key) : List.of(key, sharing.form());
  }

  FinalCosts finalCosts() {
    return finalCosts;
  }

  /** Hands over what the call owes, or nothing if the policy does not apply to it. */
  void charge(Call call, boolean onlyFailedSignIn, Collector charges) {
    if (policy.isOff() || call.isExempt()) {
      return;
    }
    String setting = "condition";
    try {
      if (condition != null && !condition.isTrue(call)) {
        return;
      }
      setting = "key";
      String counted = key.of(call);
      if (call.exchange() == null && key.lacksPart(counted)) {
        warnOfSharing();
      }
      setting = "share-by or weight";
      Share share = sharing == null ? null : sharing.of(call);
      setting = "tier";
      LimitLookup.Result found = lookup.choose(call, counted);
      setting = "cost";
      long permits = cost.applyAsLong(call);
      LimitChoice choice = found.choice();
      if (choice != null) {
        charges.add(this, charge(call, counted, share, choice, permits, onlyFailedSignIn));
      } else {
        charges.addLater(
            this,
            later(
                found, chosen -> charge(call, counted, share, chosen, permits, onlyFailedSignIn)));
      }
    } catch (RuntimeException e) {
      failUnlessShadow(setting, e);
    }
  }

  private Charge charge(
      Call call,
      String counted,
      @Nullable Share share,
      LimitChoice choice,
      long permits,
      boolean onlyFailedSignIn) {
    return finalCosts.applyTo(
        Charge.of(policy, counted, key.isSecret(), choice, permits).by(share),
        call,
        onlyFailedSignIn);
  }

  private LaterCharge later(LimitLookup.Result found, Function<LimitChoice, Charge> charge) {
    return subscriber ->
        found
            .later()
            .apply(subscriber)
            .thenApply(charge.andThen(Optional::of))
            .exceptionally(
                failure -> {
                  failUnlessShadow("tier", Ending.unwrap(failure));
                  return Optional.empty();
                });
  }

  /** Whether the policy counts only certain endings, as one for failed logins does. */
  public boolean awaitsEnding() {
    return finalCosts.countsSomeEndingsOnly();
  }

  private void warnOfSharing() {
    if (!warnedOfSharing.get() && !warnedOfSharing.getAndSet(true)) {
      LOG.warn(
          "Policy "
              + policy.name()
              + " found no value for its key in a call outside a request, so all such callers share one key."
              + " Pass the value in as an argument, and use an expression such as key = \"#client\". This is logged once.");
    }
  }

  private void failUnlessShadow(String setting, Throwable cause) {
    if (policy.settings().mode() == Mode.ENFORCE) {
      throw cause instanceof InvalidCostException invalid
          ? invalid
          : failure(policy.name(), setting, cause);
    }
    if (!warned.getAndSet(true)) {
      LOG.warn(
          failed(policy.name(), setting)
              + ". The policy is in shadow mode, so such calls are skipped. This is logged once.",
          cause);
    }
  }

  static IllegalStateException failure(String policy, String setting, Throwable cause) {
    return new IllegalStateException(failed(policy, setting), cause);
  }

  static String failed(String policy, String setting) {
    return "Could not work out the " + setting + " of rate limit policy " + policy;
  }
}
