package dev.slidegate.internal.call;

import dev.slidegate.internal.registry.Charge;
import dev.slidegate.internal.registry.Outcome;
import java.util.ArrayList;
import java.util.List;

/** The charges of one call, and what it takes to give them back when the call has ended. */
public final class Bill {
  private final List<Charge> charges;
  private final Rule[] rules;
  private final Call[] calls;
  private boolean awaitsEnding;

  public Bill(int maxCharges) {
    this.charges = new ArrayList<>(maxCharges);
    this.rules = new Rule[maxCharges];
    this.calls = new Call[maxCharges];
  }

  /** Adds what a rule charges for the call, if anything. */
  public void add(Rule rule, Call call) {
    Charge charge = rule.charge(call);
    if (charge != null && !mergeIntoTwin(charge)) {
      rules[charges.size()] = rule;
      calls[charges.size()] = call;
      charges.add(charge);
      awaitsEnding |= rule.awaitsEnding();
    }
  }

  /**
   * Two charges on one window must be decided as one, or each would be measured without the other.
   */
  private boolean mergeIntoTwin(Charge charge) {
    for (int i = 0; i < charges.size(); i++) {
      Charge twin = charges.get(i);
      if (twin.policy() == charge.policy() && twin.key().equals(charge.key())) {
        long sum = twin.cost() + charge.cost();
        charges.set(
            i,
            new Charge(
                twin.policy(),
                twin.key(),
                twin.secretKey() || charge.secretKey(),
                twin.tier(),
                sum < 0 ? Long.MAX_VALUE : sum));
        return true;
      }
    }
    return false;
  }

  public List<Charge> charges() {
    return charges;
  }

  /** The rule behind the charge at an index. */
  public Rule rule(int index) {
    return rules[index];
  }

  /** Whether some policy counts only certain endings. */
  public boolean awaitsEnding() {
    return awaitsEnding;
  }

  /** Gives back the permits of each policy that does not count this ending. */
  public void settle(Outcome admission, Ending ending) {
    for (int i = 0; i < charges.size(); i++) {
      if (rules[i].givesBack(calls[i], ending)) {
        admission.giveBack(i);
      }
    }
  }
}
