package dev.slidegate.waysin;

import dev.slidegate.RateLimited;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.stereotype.Component;

@Component
class RabbitOrders {
  private final Warehouse warehouse;

  RabbitOrders(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @RabbitListener(queues = "${orders.queue}")
  @RateLimited("orders")
  public void onOrder(String order) {
    warehouse.ship(order);
  }
}
