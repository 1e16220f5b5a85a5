package dev.slidegate.waysin;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.core.NestedExceptionUtils;

/**
 * What the listeners call. It fails on a broken order, and says on standard output what it ships.
 */
class Warehouse {
  final List<String> shipped = new CopyOnWriteArrayList<>();

  /** What the application's own error handlers were shown. */
  final List<String> failures = new CopyOnWriteArrayList<>();

  volatile String plan;

  void ship(String order) {
    if (order.equals("broken")) {
      throw new IllegalArgumentException("broken");
    }
    shipped.add(order);
    System.out.println("shipped " + order);
  }

  void failed(Throwable failure) {
    failures.add(NestedExceptionUtils.getMostSpecificCause(failure).getMessage());
  }

  public String planOf(String tenant) {
    return plan;
  }
}
