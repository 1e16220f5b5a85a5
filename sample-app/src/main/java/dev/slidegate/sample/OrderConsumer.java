package dev.slidegate.sample;

import dev.slidegate.RateLimited;
import org.springframework.context.annotation.Profile;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.stereotype.Component;

/**
 * Hands orders to a warehouse that takes five a second. The listener's thread waits for its turn,
 * so the backlog stays in the broker. A shutdown gives the waiting message back.
 */
@Component
@Profile("orders")
class OrderConsumer {
  private final Warehouse warehouse;

  OrderConsumer(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @JmsListener(destination = "orders")
  @RateLimited("warehouse")
  public void onOrder(String title) {
    warehouse.ship(title);
  }
}
