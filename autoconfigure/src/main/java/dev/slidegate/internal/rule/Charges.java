package dev.slidegate.internal.rule;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.call.Call;
import java.util.ArrayList;
import java.util.List;

/** Collects the charges of one call, from the rules that apply to it. */
public final class Charges {
  private final List<Charge> charges;
  private final List<Item> items;

  /** A rule that applies, and the index of the charge that it is part of. */
  private record Item(Rule rule, int charge) {}

  public Charges(int expected) {
    this.charges = new ArrayList<>(expected);
    this.items = new ArrayList<>(expected);
  }

  /** Adds what a rule charges for the call, if anything. */
  public void add(Rule rule, Call call) {
    add(rule, call, false);
  }

  /** The same, for a charge that may have to be given back on any status but 401. */
  public void add(Rule rule, Call call, boolean onlyFailedSignIn) {
    Charge charge = rule.charge(call, onlyFailedSignIn);
    if (charge != null) {
      items.add(new Item(rule, place(charge)));
    }
  }

  private int place(Charge charge) {
    for (int i = 0; i < charges.size(); i++) {
      if (charges.get(i).sharesWindowWith(charge)) {
        charges.set(i, charges.get(i).plus(charge));
        return i;
      }
    }
    charges.add(charge);
    return charges.size() - 1;
  }

  public List<Charge> list() {
    return charges;
  }

  /** The rules whose charges were refused, in the order added. */
  public List<Rule> refusing(Admission refusal) {
    return items.stream().filter(item -> refusal.refuses(item.charge)).map(Item::rule).toList();
  }
}
