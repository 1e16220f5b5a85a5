package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.internal.policy.Overrides;
import dev.slidegate.internal.redis.NeedsRedis;
import dev.slidegate.internal.redis.RedisServer;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.support.App;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * What two instances on one store say of each other, on Redis under the manual's ACL and on SQL.
 */
class FleetEndpointTest {
  private static final String ROOT = "/actuator/slidegate";
  private static final String SECRET = "sk-live-0123456789-wxyz";

  @Nested
  @ExtendWith(NeedsRedis.class)
  class OnRedis extends Laws {
    private final RedisServer redis = new RedisServer();

    @Override
    App start() {
      if (one == null) {
        redis
            .start()
            .call(
                "ACL SETUSER limiter on >pw "
                    + RedisServer.RELEASED_ACL.replace("~app", "~slidegate:shop"));
      }
      return new App(
          SETTINGS
              + redis.properties()
              + "slidegate.store=redis\nslidegate.redis.timeout=10s\nspring.data.redis.username=limiter\nspring.data.redis.password=pw\n");
    }

    @Override
    void stopStore() {
      redis.close();
    }
  }

  @Nested
  class OnSql extends Laws {
    private final JdbcDataSource database = new JdbcDataSource();

    @Override
    App start() {
      database.setURL("jdbc:h2:mem:fleet-endpoint;DB_CLOSE_DELAY=-1");
      return new App(
          App.Server.TOMCAT,
          SETTINGS + "slidegate.store=jdbc\nslidegate.jdbc.timeout=10s\n",
          context -> context.registerBean("slidegateDataSource", DataSource.class, () -> database));
    }

    @Override
    void stopStore() {
      new JdbcTemplate(database).execute("SHUTDOWN");
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Laws {
    static final String SETTINGS =
        """
        management.endpoints.web.exposure.include=slidegate
        management.endpoint.slidegate.access=unrestricted
        spring.application.name=shop
        slidegate.policies.api.limit=1/1h
        slidegate.policies.api.show-keys=true
        slidegate.policies.search.limit=1/1h
        slidegate.policies.search.key=header:X-API-Key
        slidegate.policies.trial.limit=1/1h
        slidegate.policies.trial.show-keys=true
        slidegate.policies.trial.mode=shadow
        slidegate.policies.brief.limit=1/1h
        slidegate.policies.brief.show-keys=true
        slidegate.policies.tenants.limit=2/1h, 100/month
        slidegate.policies.tenants.show-keys=true
        """;

    App one;
    App other;

    abstract App start();

    abstract void stopStore();

    @BeforeAll
    void startBoth() {
      one = start();
      other = start();
    }

    @AfterAll
    void stop() {
      one.close();
      other.close();
      stopStore();
    }

    private static void call(App app, String policy, String key, int times) {
      IntStream.range(0, times).forEach(time -> app.limiter(policy).tryAcquire(key));
    }

    private static Object read(App app, String path, String jsonPath) {
      return JsonPath.read(app.get(ROOT + path).body(), jsonPath);
    }

    private static void soon(App app, String path, String jsonPath, Object expected) {
      RedisServer.soon()
          .pollInterval(Duration.ofMillis(200))
          .untilAsserted(() -> assertThat(read(app, path, jsonPath)).isEqualTo(expected));
    }

    private static HttpResponse<String> post(App app, String policy, String json) {
      return app.send(
          "POST", ROOT + "/" + policy, json.replace('\'', '"'), "Content-Type", "application/json");
    }

    @Test
    void eitherInstanceNamesTheKeyThatTheFleetRefusedMostThoughNeitherDid() {
      call(one, "api", "left", 31);
      call(one, "api", "both", 21);
      call(other, "api", "right", 26);
      call(other, "api", "both", 20);

      for (App app : List.of(one, other)) {
        soon(app, "", "$.policies.api.fleet.mostRefused[*].refusals", List.of(40, 30, 25));
        soon(app, "/api", "$.fleet.rejections.limit", 95);
        assertThat(read(app, "/api", "$.fleet.mostRefused[0].label")).isEqualTo("both");
        assertThat(read(app, "/api", "$.fleet.admissions")).isEqualTo(3);
      }
      assertThat(read(one, "/api", "$.rejections.limit")).isEqualTo(50);
    }

    @Test
    void historyOutlivesAnInstanceWhichLeavesTheListAtOnce() {
      try (App third = start()) {
        soon(one, "", "$.instances.length()", 3);
        call(third, "brief", "acme", 8);
      }

      soon(one, "", "$.instances.length()", 2);
      soon(one, "/brief/history?last=1h", "$.sum($.minutes[*].figures.rejections)", 7.0);
      assertThat(read(one, "/brief", "$.fleet.mostRefused[0].label")).isEqualTo("acme");
    }

    @Test
    void aLabelFromOneInstanceIsFoundOnTheOther() {
      call(one, "search", SECRET, 3);
      String label = (String) read(one, "/search", "$.mostRefused[0].label");
      String query = "?label=" + URLEncoder.encode(label, StandardCharsets.UTF_8);
      soon(other, "/search", "$.fleet.mostRefused[*].label", List.of(label));

      assertThat(read(other, query, "$.policies.search.remaining")).isEqualTo(0);
      assertThat(other.send("DELETE", ROOT + "/search" + query + "&window=1h", "").statusCode())
          .isEqualTo(200);
      assertThat(one.limiter("search").usage(SECRET).rates().get(0).used()).isZero();
    }

    @Test
    void theListOfKeysStartsAfreshWithAnotherMode() {
      call(one, "trial", "shadowed", 3);
      soon(other, "/trial", "$.fleet.mostRefused[*].shadow", List.of(true));

      post(one, "trial", "{'mode': 'enforce', 'scope': 'fleet'}");
      call(one, "trial", "real", 2);

      soon(other, "/trial", "$.fleet.mostRefused[*].label", List.of("real"));
      assertThat(read(one, "/trial", "$.mostRefused[*].label")).isEqualTo(List.of("real"));
    }

    @Test
    void overridesSentToOneInstanceAfterTheOtherBothHoldAndAreAudited() {
      post(one, "tenants", "{'key': 'globex', 'limit': '50/1h', 'note': 'first'}");
      post(other, "tenants", "{'key': 'globex', 'limit': '500/month',  'note': 'second'}");

      soon(one, "/tenants?key=globex", "$.keyLimit", "50/1h, 500/month");
      soon(one, "/tenants", "$.audit[?(@.what =~ /.*globex.*/)].result", List.of("done", "done"));
      assertThat(read(one, "?key=globex", "$.policies.*.name")).isEqualTo(List.of("tenants"));
    }

    @Test
    void overridesThatAreMadeAndRenewedOnBothInstancesAtOnceBothHold() {
      for (int round = 0; round < 120; round++) {
        String key = "renewed" + round / 6;
        if (round % 3 == 0) {
          other.limiter("tenants").override(key, "70/1d", null);
        }
        atOnce(
            () -> one.limiter("tenants").override(key, "50/1h", Duration.ofDays(1)),
            () -> other.limiter("tenants").override(key, "500/month", Duration.ofDays(1)));

        assertThat(limitsOf(key)).containsExactlyInAnyOrder("50/1h", "70/1d", "500/month");
      }
    }

    @Test
    void removingOneWindowSparesAnOverrideThatIsMadeMeanwhile() {
      for (int round = 0; round < 20; round++) {
        String key = "swapped" + round;
        one.limiter("tenants").override(key, "50/1h", null);
        atOnce(
            () -> overrides(one).remove(key, List.of("1h")),
            () -> other.limiter("tenants").override(key, "500/month", null));

        assertThat(limitsOf(key)).containsExactly("500/month");
      }
    }

    private static void atOnce(Runnable first, Runnable second) {
      CompletableFuture<Void> begun =
          CompletableFuture.runAsync(first, task -> new Thread(task).start());
      second.run();
      begun.join();
    }

    private static Overrides overrides(App app) {
      return app.bean(Rules.class).registry().limiter("tenants").policy().overrides();
    }

    /** A write reads the store first. */
    private List<String> limitsOf(String key) {
      one.limiter("tenants").clearOverride("nobody");
      return overrides(one).listed(key).stream().map(listed -> listed.row().value()).toList();
    }

    @Test
    void anInstanceShowsTheOthersOwnChangeAndTurnsAwayAWriteThatIsMeantForIt() {
      String id =
          ((List<?>) read(other, "", "$.instances[?(@.self == true)].id")).get(0).toString();
      String change = "{'limit': '9/1h, 100/month', 'instance': '" + id + "'}";

      assertThat(post(one, "tenants", change).statusCode()).isEqualTo(409);
      assertThat(post(other, "tenants", change).statusCode()).isEqualTo(200);

      soon(
          one,
          "/tenants",
          "$.fleet.instances[?(@['" + id + "'].change)]['" + id + "'].change.limit",
          List.of("9/1h, 100/month"));
      assertThat(read(one, "/tenants", "$.limit")).isEqualTo("2/1h, 100/month");
    }
  }
}
