package dev.slidegate.compatibility.servlet;

import dev.slidegate.RateLimited;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class Books {
  @GetMapping("/api/books")
  @CrossOrigin("https://app.example")
  void books() {}

  @GetMapping("/annotated")
  @RateLimited(limit = "1/1m", key = "ip")
  void annotated() {}
}
