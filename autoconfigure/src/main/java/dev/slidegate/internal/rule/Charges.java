package dev.slidegate.internal.rule;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.call.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the charges of one call, from the rules that apply to it. */
public final class Charges implements Rule.Collector {
  private List<Charge> charges = List.of();

  /** The rule that applied first. Most calls have no other, and then need no further list. */
  private @Nullable Rule first;

  private List<Applied> others = List.of();
  private List<Later> later = List.of();

  /** A rule that applies, and the index of the charge that it is part of. */
  private record Applied(Rule rule, int charge) {}

  private record Later(Rule rule, Rule.LaterCharge charge) {}

  /** Adds what a rule charges for the call, if anything. */
  public void add(Rule rule, Call call) {
    add(rule, call, false);
  }

  /** The same, for a charge that may have to be given back on any status but 401. */
  public void add(Rule rule, Call call, boolean onlyFailedSignIn) {
    rule.charge(call, onlyFailedSignIn, this);
  }

  @Override
  public void add(Rule rule, Charge charge) {
    if (first == null) {
      first = rule;
      charges = List.of(charge);
      return;
    }
    if (others.isEmpty()) {
      charges = new ArrayList<>(charges);
      others = new ArrayList<>();
    }
    others.add(new Applied(rule, place(charge)));
  }

  @Override
  public void addLater(Rule rule, Rule.LaterCharge charge) {
    later = Stream.concat(later.stream(), Stream.of(new Later(rule, charge))).toList();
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

  /** False while a {@code tier} or {@code limit-from} has given only a promise of its value. */
  public boolean isComplete() {
    return later.isEmpty();
  }

  /** The charges with every limit looked up, without blocking. This one stays as it is. */
  public CompletableFuture<Charges> completed(AsyncValues.Subscriber subscriber) {
    if (isComplete()) {
      return CompletableFuture.completedFuture(this);
    }
    Charges all = new Charges();
    all.first = first;
    all.charges = new ArrayList<>(charges);
    all.others = new ArrayList<>(others);
    CompletableFuture<Charges> result = CompletableFuture.completedFuture(all);
    for (Later each : later) {
      result =
          result.thenCombine(
              each.charge.resolve(subscriber),
              (unused, charge) -> {
                charge.ifPresent(found -> all.add(each.rule, found));
                return all;
              });
    }
    return result;
  }

  /** Blocks for the limits that are still being looked up, unless it {@link #isComplete}. */
  public List<Charge> list() {
    if (!isComplete()) {
      Charges all = AsyncValues.await(completed(AsyncValues.PLAIN));
      charges = all.charges;
      first = all.first;
      others = all.others;
      later = List.of();
    }
    return charges;
  }

  /** The rules whose charges were refused, in the order added. */
  public List<Rule> refusing(Admission refusal) {
    return Stream.concat(
            Stream.ofNullable(first).map(rule -> new Applied(rule, 0)), others.stream())
        .filter(item -> refusal.refuses(item.charge))
        .map(Applied::rule)
        .toList();
  }
}
