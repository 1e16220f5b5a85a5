package dev.slidegate.manual;

import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClient;

@Service
class Prices {
  private final RestClient partner;

  Prices(RestClient.Builder builder) {
    this.partner = builder.baseUrl("https://api.partner.example").build();
  }

  String of(String isbn) {
    return partner.get().uri("/prices/{isbn}", isbn).retrieve().body(String.class);
  }
}
