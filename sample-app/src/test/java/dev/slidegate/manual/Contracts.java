package dev.slidegate.manual;

import java.util.Map;
import org.springframework.stereotype.Component;

@Component("contracts")
class Contracts {
  private final Map<String, String> limits = Map.of("acme", "500/1m, 20000/month");

  public String limitOf(String account) {
    return limits.get(account);
  }
}
