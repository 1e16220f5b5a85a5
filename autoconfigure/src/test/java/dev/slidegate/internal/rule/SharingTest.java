package dev.slidegate.internal.rule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.figures.Holding;
import dev.slidegate.support.App;
import dev.slidegate.support.Contexts;
import java.net.http.HttpResponse;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class SharingTest {
  @RestController
  static class Api {
    @GetMapping("/backend")
    String backend() {
      return "ok";
    }
  }

  static class Service {
    @RateLimited(limit = "100/1m", shareBy = "#tenant")
    void inline(String tenant) {}

    @RateLimited("weighted")
    void weighted(String tenant, @Nullable Integer weight) {}
  }

  static class Job {
    @Scheduled(fixedRate = 1000)
    @RateLimited(limit = "5/1m", shareBy = "ip")
    void run() {}
  }

  @ParameterizedTest
  @EnumSource(names = {"TOMCAT", "NETTY"})
  void theFilterRefusesAFloodAndLetsItsNeighbourIn(App.Server server) {
    try (App app =
        new App(
            server,
            """
            slidegate.policies.backend.paths=/backend
            slidegate.policies.backend.limit=20/1m
            slidegate.policies.backend.share-by=header:X-Tenant
            slidegate.policies.backend.ban-after=1/1m
            slidegate.policies.backend.ban-for=1h
            """,
            Api.class)) {
      assertThat(app.statuses(18, "/backend", "X-Tenant", "noisy")).containsOnly(200);

      HttpResponse<String> refusal = app.get("/backend", "X-Tenant", "noisy");

      assertThat(refusal.statusCode()).isEqualTo(429);
      assertThat(App.header(refusal, "Retry-After")).isEqualTo("60");
      assertThat(App.header(refusal, "RateLimit")).isEqualTo("\"backend\";r=0;t=60");
      assertThat(app.meter("rejections", "backend", "reason", "share")).isOne();
      assertThat(app.status("/backend", "X-Tenant", "quiet")).isEqualTo(200);
      assertThat(app.bean(Registry.class).limiter("backend").policy().shares().holdings())
          .allMatch(holding -> holding.share().startsWith("***"))
          .extracting(Holding::held)
          .containsExactly(18L, 1L);
    }
  }

  @Test
  void annotationsAndCodeShareByTheSameNames() {
    Contexts.with(
            """
            slidegate.policies.weighted.limit=100/1m
            slidegate.policies.weighted.share-by=#tenant
            slidegate.policies.weighted.weight=#weight
            """,
            Service.class)
        .run(
            context -> {
              Service service = context.getBean(Service.class);
              RateLimiter limiter = context.getBean(WindowRegistry.class).limiter("weighted");
              assertThat(Contexts.passing(100, () -> service.inline("a"))).isEqualTo(89);
              assertThat(Contexts.passing(5, () -> service.inline("b"))).isEqualTo(5);

              assertThat(Contexts.passing(100, () -> service.weighted("a", null))).isEqualTo(89);
              assertThat(limiter.share("a").tryAcquire("global").allowed()).isFalse();
              assertThat(Contexts.passing(100, () -> service.weighted("a", 2))).isEqualTo(6);
              assertThat(Contexts.passing(100, () -> service.weighted("a", 5000))).isEqualTo(5);

              assertThat(Contexts.passing(100, () -> limiter.acquire("no share"))).isEqualTo(89);
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      limit=5/1s & share-by=tenant | share-by | unknown key form
      limit=5/1s & share-by=ip & weight=0 | weight | 100
      limit=5/1s & share-by=ip & weight=101 | weight | 100
      limit=5/1s & paths=/a & key=ip & weight=2 | weight | no share-by
      limit=5/month & share-by=ip | share-by | only calendar rates
      limit=5/1s & share-by=ip & prefetch=5 | prefetch | share-by
      limit=5/1s & share-by=ip & algorithm=leaky-bucket & max-wait=0s | share-by | callers who wait
      limit=5/1s & share-by=ip & hosts=partner.example | share-by | no client
      limit=5/1s & share-by=path:id & paths=/a | share-by | does not capture
      """)
  void aMistakeStopsTheStart(String settings, String property, String words) {
    Contexts.with(("slidegate.policies.p." + settings).replace(" & ", "\nslidegate.policies.p."))
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasStackTraceContaining("slidegate.policies.p." + property)
                    .hasStackTraceContaining(words));
  }

  @Test
  void soDoesAShareThatAWayInCanNeverSupply() {
    Contexts.with("", Job.class)
        .run(context -> assertThat(context).getFailure().hasStackTraceContaining("never has one"));
  }
}
