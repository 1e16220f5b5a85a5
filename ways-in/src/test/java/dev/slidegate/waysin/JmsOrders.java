package dev.slidegate.waysin;

import dev.slidegate.RateLimited;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.stereotype.Component;

@Component
class JmsOrders {
  private final Warehouse warehouse;

  JmsOrders(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @JmsListener(destination = "${orders.queue}")
  @RateLimited("orders")
  public void onOrder(String order) {
    warehouse.ship(order);
  }
}
