package dev.slidegate.waysin;

import dev.slidegate.RateLimited;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.stereotype.Component;

@Component
class KafkaOrders {
  private final Warehouse warehouse;

  KafkaOrders(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @KafkaListener(topics = "${orders.topic}")
  @RateLimited("orders")
  public void onOrder(String order) {
    warehouse.ship(order);
  }
}
