package dev.slidegate.sample;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.LogFactory;
import org.springframework.stereotype.Component;

/** Plays the supplier's system, which the shop must not overload. */
@Component
class Warehouse {
  private static final int COPIES_AT_FIRST = 1000;

  private final AtomicInteger shipped = new AtomicInteger();

  void ship(String title) {
    LogFactory.getLog(Warehouse.class)
        .info("Shipped order " + shipped.incrementAndGet() + ", " + title.replaceAll("\\R", " "));
  }

  int stock() {
    return Math.max(0, COPIES_AT_FIRST - shipped.get());
  }
}
