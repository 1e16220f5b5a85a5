package dev.slidegate.internal.admission;

/** What a charge comes to, once it is known how its call ended. It does not throw. */
@FunctionalInterface
public interface Settlement {
  /** From 0, which gives all back, to the highest count that a rate can have. */
  long finalCost(Ending ending);
}
