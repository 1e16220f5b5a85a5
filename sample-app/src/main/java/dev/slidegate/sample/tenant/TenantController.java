package dev.slidegate.sample.tenant;

import dev.slidegate.RateLimited;
import dev.slidegate.Usage;
import dev.slidegate.WindowRegistry;
import java.util.List;
import org.springframework.http.MediaType;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

/** What a tenant can call. The limits are all in application.yml and in the database. */
@RestController
class TenantController {
  private final WindowRegistry registry;
  private final StandInModel model;

  TenantController(WindowRegistry registry, StandInModel model) {
    this.registry = registry;
    this.model = model;
  }

  @GetMapping("/tenant/bestsellers")
  List<String> bestsellers() {
    return List.of("Middlemarch", "Emma");
  }

  @GetMapping("/tenant/usage")
  Usage usage(@AuthenticationPrincipal(expression = "claims['tenant']") String tenant) {
    return registry.limiter("tenant-api").usage(tenant);
  }

  @PostMapping(path = "/tenant/chat", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
  @RateLimited("chat")
  Flux<StandInModel.Piece> chat(@RequestBody String prompt) {
    return model.answer(prompt);
  }
}
