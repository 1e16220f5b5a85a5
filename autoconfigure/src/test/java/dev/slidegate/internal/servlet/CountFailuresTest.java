package dev.slidegate.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.RateLimited;
import dev.slidegate.WindowRegistry;
import dev.slidegate.support.App;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

class CountFailuresTest {

  @RestController
  static class Api {
    @GetMapping("/filtered/{status}")
    ResponseEntity<Void> status(@PathVariable int status) {
      return ResponseEntity.status(status).build();
    }

    @GetMapping("/filtered/async/{status}")
    Callable<ResponseEntity<Void>> statusLater(@PathVariable int status) {
      return () -> status(status);
    }

    @GetMapping("/annotated/{status}")
    @RateLimited("annotated")
    ResponseEntity<Void> annotated(@PathVariable int status) {
      return status(status);
    }

    @GetMapping("/annotated/async/{status}")
    @RateLimited("annotated")
    CompletableFuture<ResponseEntity<Void>> annotatedLater(@PathVariable int status) {
      return CompletableFuture.supplyAsync(() -> status(status));
    }

    @GetMapping("/filtered/thrown")
    void thrown() {
      throw new IllegalStateException("A failure that nothing handles");
    }

    @GetMapping("/filtered/inner")
    @RateLimited(limit = "0/1s")
    void refusedFurtherOn() {}

    @GetMapping("/judged/{outcome}")
    @RateLimited("judged")
    String judged(@PathVariable String outcome) {
      if (outcome.equals("thrown")) {
        throw new ResponseStatusException(HttpStatus.CONFLICT);
      }
      return outcome;
    }
  }

  @RegisterExtension
  static final App app =
      new App(
          """
        slidegate.policies.filtered.paths=/filtered/**
        slidegate.policies.filtered.limit=10/1m
        slidegate.policies.filtered.key=ip
        slidegate.policies.filtered.count=Failures
        slidegate.policies.annotated.limit=10/1m
        slidegate.policies.annotated.key=ip
        slidegate.policies.annotated.count=failures
        slidegate.policies.judged.limit=10/1m
        slidegate.policies.judged.key=ip
        slidegate.policies.judged.count=#result == 'denied' or (#status == 409 and #exception != null)
        """,
          Api.class);

  @ParameterizedTest
  @CsvSource({
    "filtered, /204, /302",
    "filtered, /async/200, /async/401",
    "filtered, /inner, /thrown",
    "annotated, /200, /401",
    "annotated, /async/200, /async/401",
    "judged, /granted, /denied",
    "judged, /granted, /thrown"
  })
  void onlyFailuresStayCounted(String policy, String free, String counted) {
    app.bean(WindowRegistry.class).resetAll();

    app.statuses(2, "/" + policy + counted);
    app.statuses(5, "/" + policy + free);

    await()
        .untilAsserted(
            () -> assertThat(app.limiter(policy).peek("127.0.0.1").remaining()).isEqualTo(8));
  }
}
