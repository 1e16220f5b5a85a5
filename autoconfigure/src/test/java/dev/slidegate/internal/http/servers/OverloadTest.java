package dev.slidegate.internal.http.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.Permit;
import dev.slidegate.support.App;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class OverloadTest {
  @RestController
  static class Api {
    @GetMapping({"/work", "/livez"})
    String work() {
      return "ok";
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TOMCAT", "NETTY"})
  void aFullAdaptiveLimitIsTheServersTroubleAndLeavesProbesAlone(App.Server server) {
    try (App app =
        new App(
            server,
            """
            slidegate.policies.database.paths=/**
            slidegate.policies.database.key=global
            slidegate.policies.database.limit=3/1m, 1..2 concurrent
            """,
            Api.class)) {
      List<Permit> held =
          Stream.generate(() -> app.limiter("database").reserve("global", 1)).limit(2).toList();

      HttpResponse<String> refusal = app.get("/work");

      assertThat(refusal.statusCode()).isEqualTo(503);
      assertThat(App.header(refusal, "Retry-After")).isEqualTo("1");
      assertThat(refusal.body()).contains("#temporary-reduced-capacity", "database");
      assertThat(app.meter("concurrency.limit", "database")).isEqualTo(2);
      assertThat(app.status("/livez")).isEqualTo(200);
      held.forEach(Permit::close);
      assertThat(app.statuses(2, "/work")).containsExactly(200, 429);
    }
  }
}
