package dev.slidegate.waysin;

import dev.slidegate.RateLimited;
import java.util.List;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.stereotype.Component;

@Component
class KafkaShipments {
  private final Warehouse warehouse;

  KafkaShipments(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @KafkaListener(topics = "${orders.topic}", batch = "true")
  @RateLimited(value = "shipments", cost = "#orders.size()")
  public void onOrders(List<String> orders) {
    orders.forEach(warehouse::ship);
  }
}
