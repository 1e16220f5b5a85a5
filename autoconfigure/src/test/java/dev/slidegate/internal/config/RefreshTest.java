package dev.slidegate.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import dev.slidegate.support.Contexts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.context.refresh.ContextRefresher;

/** Spring Cloud's own refresh, from a file that changes. */
@ExtendWith(OutputCaptureExtension.class)
class RefreshTest {
  private static final String START =
      """
      quota: 1/1m
      slidegate.policies:
        api:
          limit: 3/1m
          tier: "#key"
          tiers.pro: 5/1m
        login:
          limit: 1/1m
      """;

  static class Reports {
    @RateLimited(limit = "${quota}")
    public void export() {}
  }

  @TempDir Path folder;
  private App app;

  @BeforeEach
  void start() throws IOException {
    Path file = Files.writeString(folder.resolve("limits.yml"), START);
    app =
        new App(
            "spring.main.web-application-type=none\nlogging.level.dev.slidegate=info\nspring.config.location="
                + file.toUri(),
            Reports.class);
    app.limiter("api").acquire("free", 2);
    app.limiter("api").acquire("pro", 2);
    app.limiter("login").acquire("free");
    app.bean(Reports.class).export();
  }

  @AfterEach
  void stop() {
    app.close();
  }

  private void refresh(String text) throws IOException {
    Files.writeString(folder.resolve("limits.yml"), text);
    app.bean(ContextRefresher.class).refresh();
  }

  @Test
  void limitsTiersAndModesApplyAndKeepTheCountsWhileTheRestAsksForARestart(CapturedOutput log)
      throws IOException {
    refresh(
        """
        quota: 4/1m
        slidegate.http.ipv6-prefix: 56
        slidegate.policies:
          API:
            limit: 10/1m
            algorithm: token-bucket
            tier: "#key"
            tiers.pro: 20/1m
          login:
            limit: 1/1m
            mode: shadow
          search:
            limit: 1/1s
        """);

    assertThat(app.limiter("api").peek("free").remaining()).isEqualTo(8);
    assertThat(app.limiter("api").peek("pro").remaining()).isEqualTo(18);
    assertThat(app.limiter("login").tryAcquire("free").allowed()).isTrue();
    assertThat(Contexts.passing(9, app.bean(Reports.class)::export)).isEqualTo(3);
    assertThat(log)
        .contains("policy login from 1/1m (enforce) to 1/1m (shadow)")
        .contains(
            "need a restart: slidegate.http.ipv6-prefix, slidegate.policies.api.algorithm, the new policy search");
  }

  @Test
  void aBadValueChangesNothingUntilItIsMended(CapturedOutput log) throws IOException {
    String raised = START.replace("3/1m", "10/1m");

    refresh(raised.replace("limit: 1/1m", "limit: 5/15"));
    assertThat(app.limiter("api").peek("free").remaining()).isOne();
    assertThat(log.getAll())
        .containsPattern("changed no rate limit.*login.limit is \"5/15\".*limits.yml.* - 8:12");

    refresh(raised);
    assertThat(app.limiter("api").peek("free").remaining()).isEqualTo(8);
    assertThat(log).doesNotContain("need a restart");
  }
}
