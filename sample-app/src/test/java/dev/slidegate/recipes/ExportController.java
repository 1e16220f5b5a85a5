package dev.slidegate.recipes;

import dev.slidegate.RateLimited;
import java.util.concurrent.CompletableFuture;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ExportController {
  /** Lets the test decide when the exports are done. */
  private final CompletableFuture<String> rows = new CompletableFuture<>();

  @GetMapping("/export")
  @RateLimited("exports")
  String export() {
    return buildExport();
  }

  private String buildExport() {
    return rows.join();
  }

  void finish() {
    rows.complete("order,state\n");
  }
}
