package dev.slidegate.internal.call;

import dev.slidegate.internal.registry.Charge;
import dev.slidegate.internal.registry.Outcome;
import java.util.ArrayList;
import java.util.List;

/** The charges of one call, and what it takes to give them back when the call has ended. */
public final class Bill {
  private final List<Charge> charges;
  private final List<Item> items;
  private boolean awaitsEnding;

  /** A rule that applies, and the index of the charge that it is part of. */
  private record Item(Rule rule, Call call, int charge, boolean onlyFailedSignIn) {}

  public Bill(int maxCharges) {
    this.charges = new ArrayList<>(maxCharges);
    this.items = new ArrayList<>(maxCharges);
  }

  /** Adds what a rule charges for the call, if anything. */
  public void add(Rule rule, Call call) {
    add(rule, call, false);
  }

  /** The same, for a charge that may have to be given back on any status but 401. */
  public void add(Rule rule, Call call, boolean onlyFailedSignIn) {
    Charge charge = rule.charge(call);
    if (charge != null) {
      items.add(new Item(rule, call, place(charge), onlyFailedSignIn));
      awaitsEnding |= rule.awaitsEnding();
    }
  }

  /**
   * Two charges on one window must be decided as one, or each would be measured without the other.
   */
  private int place(Charge charge) {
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
        return i;
      }
    }
    charges.add(charge);
    return charges.size() - 1;
  }

  public List<Charge> charges() {
    return charges;
  }

  /** The rules whose charges were refused, in the order added. */
  public List<Rule> refusing(Outcome refusal) {
    return items.stream().filter(item -> refusal.refuses(item.charge)).map(Item::rule).toList();
  }

  /** Whether some policy counts only certain endings. */
  public boolean awaitsEnding() {
    return awaitsEnding;
  }

  /** Gives back the permits of each policy that does not count this ending. */
  public void settle(Outcome admission, Ending ending) {
    for (Item item : items) {
      if ((item.onlyFailedSignIn && !ending.isFailedSignIn())
          || item.rule.givesBack(item.call, ending)) {
        admission.giveBack(item.charge);
      }
    }
  }
}
