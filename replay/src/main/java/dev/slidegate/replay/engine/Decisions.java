package dev.slidegate.replay.engine;

import dev.slidegate.Decision;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.HttpExchange;
import dev.slidegate.internal.http.FilterPass;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.replay.figures.PolicyFigures;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Takes logged requests through the real rules and admission, as the filter would. */
final class Decisions {
  private static final Ending REFUSED = HttpExchange.ending(429, null, true);

  private final Admitter admitter;
  private final List<FilterPass> passes;
  private final Map<Policy, PolicyFigures> figures;
  private final LogClock clock;
  private final ExpressionFailures failures;

  /** Takes the filter's passes in order, and the figures of every policy that can be charged. */
  Decisions(
      Admitter admitter,
      List<FilterPass> passes,
      Map<Policy, PolicyFigures> figures,
      LogClock clock,
      ExpressionFailures failures) {
    this.admitter = admitter;
    this.passes = passes;
    this.figures = figures;
    this.clock = clock;
    this.failures = failures;
  }

  /** Applies one rule by itself, whatever the request's path. */
  void apply(Rule rule, LoggedExchange exchange) {
    Charges charges = new Charges();
    charges.add(rule, Call.of(exchange));
    admit(charges.list(), () -> {}, admission -> {});
  }

  /**
   * Applies the configuration's policies together. The request ends at once, with its logged
   * status.
   */
  void filter(LoggedExchange exchange) {
    if (!passes.isEmpty() && exchange.reachesApplication()) {
      filter(exchange, 0, ending -> {});
    }
  }

  private void filter(LoggedExchange exchange, int pass, Consumer<Ending> endEarlierPasses) {
    List<Charge> charges =
        pass == passes.size()
            ? null
            : failures.attempt(
                () -> FilterPass.charges(exchange, passes.get(pass).match(exchange)).list());
    if (charges == null) {
      endEarlierPasses.accept(HttpExchange.ending(exchange.status(), null, false));
    } else if (charges.isEmpty()) {
      filter(exchange, pass + 1, endEarlierPasses);
    } else {
      admit(
          charges,
          () -> endEarlierPasses.accept(REFUSED),
          admission -> filter(exchange, pass + 1, endEarlierPasses.andThen(admission::end)));
    }
  }

  private void admit(List<Charge> charges, Runnable ifRefused, Consumer<Admission> ifAdmitted) {
    if (charges.isEmpty()) {
      return;
    }
    int[] keyIds = new int[charges.size()];
    for (int i = 0; i < keyIds.length; i++) {
      keyIds[i] = figuresOf(charges.get(i)).arrived(charges.get(i).key(), clock.nowMillis());
    }
    clock.when(
        admitter.admit(charges, Await.CALLBACK, Caller.CODE),
        admission -> {
          boolean waited = admission.allowed() && !admission.waited().isZero();
          for (int i = 0; i < keyIds.length; i++) {
            // A policy in shadow mode has a refusal of its own, though the request passes.
            Decision own = admission.decision(i);
            figuresOf(charges.get(i))
                .decided(keyIds[i], clock.nowMillis(), own != null && !own.allowed(), waited);
          }
          if (admission.allowed()) {
            ifAdmitted.accept(admission);
          } else {
            ifRefused.run();
          }
        });
  }

  private PolicyFigures figuresOf(Charge charge) {
    return Objects.requireNonNull(figures.get(charge.policy()));
  }
}
