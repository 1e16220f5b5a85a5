package dev.slidegate.manual;

import dev.slidegate.ThresholdReachedEvent;
import dev.slidegate.Usage;
import dev.slidegate.WindowRegistry;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Accounts {
  final Queue<String> mails = new ConcurrentLinkedQueue<>();
  private final WindowRegistry registry;

  Accounts(WindowRegistry registry) {
    this.registry = registry;
  }

  @GetMapping("/usage")
  Usage usage(@RequestHeader("X-Account") String account) {
    return registry.limiter("accounts").usage(account);
  }

  @EventListener
  void onThreshold(ThresholdReachedEvent event) {
    mails.add(event.key() + " has used " + event.percent() + "%");
  }
}
