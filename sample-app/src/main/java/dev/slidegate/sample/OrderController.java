package dev.slidegate.sample;

import org.springframework.context.annotation.Profile;
import org.springframework.http.HttpStatus;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Takes orders at any speed, and leaves the pace to the consumer. */
@RestController
@Profile("orders")
class OrderController {
  private final JmsTemplate broker;

  OrderController(JmsTemplate broker) {
    this.broker = broker;
  }

  @PostMapping("/api/orders")
  @ResponseStatus(HttpStatus.ACCEPTED)
  void order(@RequestParam String title) {
    broker.convertAndSend("orders", title);
  }
}
