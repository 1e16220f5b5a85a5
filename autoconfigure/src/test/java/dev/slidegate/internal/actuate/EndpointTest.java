package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.RateLimited;
import dev.slidegate.internal.policy.LiveSettings;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.support.App;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@ExtendWith(OutputCaptureExtension.class)
class EndpointTest {
  private static final String ROOT = "/actuator/slidegate";
  private static final String SECRET = "sk-live-0123456789-wxyz";

  @RestController
  static class Shop {
    @GetMapping("/api")
    String api() {
      return "ok";
    }

    @GetMapping("/search")
    @RateLimited("search")
    String search() {
      return "ok";
    }

    @GetMapping("/by-address")
    @RateLimited(value = "keyless", key = "ip")
    String byAddress() {
      return "ok";
    }
  }

  @RegisterExtension
  static final App app =
      new App(
          """
            management.endpoints.web.exposure.include=*
            management.endpoint.slidegate.access=unrestricted
            spring.jackson.property-naming-strategy=SNAKE_CASE
            slidegate.policies.api.paths=/api
            slidegate.policies.api.limit=2/1m
            slidegate.policies.api.key=ip
            slidegate.policies.search.limit=1/1m
            slidegate.policies.search.key=header:X-API-Key
            slidegate.policies.search.tier=#key == 'staff' ? 'internal' : null
            slidegate.policies.search.tiers.internal=unlimited
            slidegate.policies.keyless.limit=1/1m
            slidegate.policies.pages.limit=1/1m
            slidegate.policies.pages.key=path
            slidegate.policies.trial.limit=100/1m
            slidegate.policies.trial.mode=shadow
            slidegate.policies.listed.paths=/listed
            slidegate.policies.listed.limit=2 per minute
            slidegate.policies.listed.key=ip
            """,
          Shop.class);

  @AfterEach
  void forget() {
    app.time.advance(Duration.ofHours(1));
    app.bean(Rules.class)
        .registry()
        .catalogue()
        .all()
        .forEach(policy -> policy.live().changeInstance(change -> LiveSettings.Change.NONE));
  }

  private static Map<String, Object> report(String path) {
    return JsonPath.read(app.get(ROOT + path).body(), "$");
  }

  private static List<String> listed(String policy) {
    return JsonPath.read(report("/" + policy), "$.mostRefused[*].label");
  }

  private static String query(String key) {
    return "?key=" + URLEncoder.encode(key, StandardCharsets.UTF_8);
  }

  private static HttpResponse<String> change(String policy, String json) {
    return app.send("POST", ROOT + "/" + policy, json, "Content-Type", "application/json");
  }

  private static String message(HttpResponse<String> response, int status) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    return JsonPath.read(response.body(), "$.message");
  }

  @Test
  void theJsonKeepsItsNamesWhateverTheApplicationsJacksonSays() {
    Stream.of("a", "a", "b")
        .forEach(key -> assertThat(app.limiter("listed").tryAcquire(key).allowed()).isTrue());
    Map<String, Object> listed = JsonPath.read(report(""), "$.policies.listed");
    // An estimate, which moves with what the history takes of the budget.
    long maxKeys = JsonPath.<Number>read(listed, "$.keys.max").longValue();
    assertThat(maxKeys)
        .isCloseTo(
            app.bean(Rules.class).registry().limiter("listed").policy().local().maxKeys(),
            Percentage.withPercentage(1));

    assertThat(report(""))
        .containsOnlyKeys("enabled", "writable", "instances", "policies")
        .containsEntry("writable", true);
    assertThat(listed.remove("fleet")).asString().contains("admissions=3", "shadowRejections=0");
    assertThat(listed)
        .isEqualTo(
            JsonPath.<Map<String, Object>>read(
                """
                {"name": "listed", "limit": "2/1m", "mode": "enforce",
                 "settings": {"algorithm": "sliding-window", "sub-windows": "20", "key": "ip",
                   "cost": "1", "count": "all", "max-wait": "0s", "after-authentication": "false"},
                 "appliesTo": ["/listed"],
                 "admissions": 3,
                 "rejections": {"limit": 0, "cost": 0, "queue": 0, "store": 0,
                   "paused": 0, "banned": 0, "concurrent": 0, "share": 0},
                 "shadowRejections": 0,
                 "queue": {"length": 3, "longest": 2, "waiting": 0},
                 "waits": {"count": 0, "totalSeconds": 0.0},
                 "keys": {"live": 2, "max": %d, "overflow": 0},
                 "fullness": {"median": 0.5, "p99": 1.0, "max": 1.0},
                 "store": {"type": "memory", "available": true, "fallbacks": 0, "calls": {
                   "success": {"count": 0, "totalSeconds": 0.0},
                   "timeout": {"count": 0, "totalSeconds": 0.0},
                   "error": {"count": 0, "totalSeconds": 0.0}}},
                 "inFlight": 0,
                 "mostRefused": [],
                 "overrides": {"count": 0, "items": []},
                 "closed": {"count": 0, "items": []}}
                """
                    .formatted(maxKeys),
                "$"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          */*                                                    | json
          application/json                                       | json
          application/json, text/plain, */*                      | json
          text/html,application/xhtml+xml,image/webp,*/*;q=0.8   | text/html
          """)
  void onlyABrowserGetsTheDashboard(String accept, String type) {
    assertThat(App.header(app.get(ROOT, "Accept", accept), "Content-Type")).contains(type);
  }

  @Test
  void inspectingSpendsNothingAndAResetFreesOnlyThatKey() {
    assertThat(report("/api?key=127.0.0.1"))
        .containsEntry("remaining", 2)
        .containsEntry("retryAfter", 0.0);
    assertThat(app.statuses(3, "/api")).containsExactly(200, 200, 429);
    assertThat(app.limiter("api").tryAcquire("203.0.113.7").allowed()).isTrue();
    app.time.advance(Duration.ofMillis(1500));
    assertThat(report("/API?key=127.0.0.1"))
        .containsEntry("remaining", 0)
        .containsEntry("retryAfter", 58.5);

    assertThat(message(app.send("DELETE", ROOT + "/api?key=127.0.0.1", ""), 200))
        .isEqualTo("Reset key \"127.0.0.1\" of policy api on this instance.");

    assertThat(app.status("/api")).isEqualTo(200);
    assertThat(report("/api?key=203.0.113.7")).containsEntry("remaining", 1);
  }

  @Test
  void aReadingLeavesOutWhatHasNoValue() {
    assertThat(report("/search?key=staff"))
        .containsEntry("retryAfter", 0.0)
        .doesNotContainKey("remaining");
    message(change("api", "{\"limit\": \"0/1m\"}"), 200);
    assertThat(report("/api?key=a")).containsEntry("remaining", 0).doesNotContainKey("retryAfter");
  }

  @Test
  void aSecretKeyIsNeverShownButItsHolderRecognisesIt(CapturedOutput log) {
    assertThat(app.statuses(5, "/search", "X-API-Key", SECRET)).endsWith(429);

    String label = (String) report("/search" + query(SECRET)).get("label");
    String reset = message(app.send("DELETE", ROOT + "/search" + query(SECRET), ""), 200);

    assertThat(listed("search")).containsExactly(label);
    assertThat(log).contains("Reset key \"" + label + "\" of policy search");
    assertThat(report("") + reset + label + log).doesNotContain("0123456789");
  }

  @ParameterizedTest
  @CsvSource({"/search, search", "/by-address, keyless"})
  void anAddressIsFoundWhereThePolicysKeyIsSomethingElse(String path, String policy) {
    assertThat(app.statuses(5, path)).endsWith(429);

    Map<String, Object> reading = report("/" + policy + "?key=127.0.0.1");

    assertThat(reading).containsEntry("remaining", 0);
    assertThat(listed(policy)).containsExactly((String) reading.get("label"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<script>alert(\"x\")</script>",
        "a\r\nERROR forged",
        "${java.version} #{7*7} %s {}"
      })
  void aKeyStaysTextInTheJsonAndTheLog(String key, CapturedOutput log) {
    assertThat(
            IntStream.range(0, 5).filter(unused -> app.limiter("pages").tryAcquire(key).allowed()))
        .hasSize(1);

    assertThat(listed("pages")).containsExactly(key);
    assertThat(report("/pages" + query(key)))
        .containsEntry("label", key)
        .containsEntry("remaining", 0);
    message(app.send("DELETE", ROOT + "/pages" + query(key), ""), 200);
    assertThat(log.getAll().lines())
        .contains("INFO audit: Reset key \"" + key.replace("\r\n", "  ") + "\" of policy pages");
  }

  @Test
  void aNewLimitKeepsTheCountAndAppliesAtOnce(CapturedOutput log) {
    assertThat(app.statuses(3, "/api")).containsExactly(200, 200, 429);

    String answer = message(change("api", "{\"limit\": \" 3 PER Minute \"}"), 200);

    assertThat(app.statuses(2, "/api")).containsExactly(200, 429);
    assertThat(answer).contains("this instance until it restarts");
    assertThat(log).contains("Changed policy api from 2/1m (enforce) to 3/1m (enforce)");
    assertThat(report("/api"))
        .containsEntry("limit", "3/1m")
        .containsEntry("configured", Map.of("limit", "2/1m", "mode", "enforce"));
  }

  @Test
  void aModeChangesWithoutTheLimit() {
    message(change("api", "{\"mode\": \" Shadow \"}"), 200);
    assertThat(app.statuses(3, "/api")).containsOnly(200);

    message(change("api", "{\"mode\": \"ENFORCE\"}"), 200);
    assertThat(app.status("/api")).isEqualTo(429);
    assertThat(report("/api")).doesNotContainKey("configured");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"limit": "5/15", "mode": "off"}    | limit is "5/15", which has no time unit
          {"limit": 100}                      | limit is "100"
          {"limit": ""}                       | limit is ""
          {"limit": "9/1m", "mode": "shadwo"} | Did you mean shadow?
          {"limt": "9/1m"}                    | neither a limit nor a mode
          """)
  void aBadChangeNamesItsCauseAndChangesNothing(String json, String cause) {
    assertThat(message(change("api", json), 400)).contains(cause);
    assertThat(report("/api")).containsEntry("limit", "2/1m").containsEntry("mode", "enforce");
  }

  @Test
  void anUnknownPolicyAndAMissingKeyAreNamed() {
    assertThat(message(app.get(ROOT + "/serch"), 404)).contains("Did you mean search?");
    assertThat(message(change("serch", "{\"mode\": \"off\"}"), 404)).contains("no policy");
    assertThat(message(app.send("DELETE", ROOT + "/api", ""), 400)).contains("key is missing");
    assertThat(message(app.send("DELETE", ROOT + "/api?key=", ""), 400)).contains("key is missing");
  }

  @Test
  void fullnessShowsWhatLimitAShadowPolicyNeeds() {
    for (int key = 1; key <= 100; key++) {
      assertThat(
              app.limiter("trial")
                  .tryAcquire("key-" + key, key == 100 ? 90 : key > 50 ? 30 : 10)
                  .allowed())
          .isTrue();
    }

    assertThat(report("/trial"))
        .containsEntry("fullness", Map.of("median", 0.1, "p99", 0.3, "max", 0.9));
    assertThat(
            Stream.of("median", "p99", "max")
                .map(rank -> app.meter("fullness", "trial", "rank", rank)))
        .containsExactly(0.1, 0.3, 0.9);
  }
}
