package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.Permit;
import dev.slidegate.support.App;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpHeaders;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** What the endpoint does to single keys, and what it makes of bad input. */
@ExtendWith(OutputCaptureExtension.class)
class KeyEndpointTest {
  private static final String ROOT = "/actuator/slidegate/";
  private static final String SECRET = "sk-live-0123456789-wxyz";

  @RegisterExtension
  static final App app =
      new App(
          App.WITH_SECURITY
              + """
          management.endpoints.web.exposure.include=slidegate
          management.endpoint.slidegate.access=unrestricted
          spring.security.user.name=support
          spring.security.user.password=secret
          slidegate.policies.tenants.limit=2/1m, 100/month, 3 concurrent
          slidegate.policies.tenants.key=header:X-Tenant
          slidegate.policies.tenants.limit-from=#key == 'globex' ? '70/1m' : null
          slidegate.policies.tenants.tier=#key == 'initech' ? 'pro' : null
          slidegate.policies.tenants.tiers.pro=9/1m
          slidegate.policies.tenants.show-keys=true
          slidegate.policies.tenants.zone=Europe/Berlin
          slidegate.policies.search.limit=1/1m
          slidegate.policies.search.key=header:X-API-Key
          slidegate.policies.search.ban-after=3/1m
          slidegate.policies.search.ban-for=15m
          slidegate.policies.graded.limit=1/1m
          slidegate.policies.graded.tier=new java.net.URI(#key).scheme
          slidegate.policies.graded.tiers.pro=9/1m
          slidegate.policies.trial.limit=1/1m
          slidegate.policies.trial.mode=shadow
          slidegate.policies.plans.paths=/plans
          slidegate.policies.plans.limit=1/1m
          slidegate.policies.plans.key=ip
          slidegate.policies.plans.limit-from=#request.getHeader('X-Plan')
          """,
          Security.class);

  static class Security {
    @Bean
    SecurityFilterChain chain(HttpSecurity http) {
      return http.csrf(csrf -> csrf.disable()).httpBasic(Customizer.withDefaults()).build();
    }
  }

  @AfterEach
  void forget() {
    app.time.advance(Duration.ofHours(1));
    post("tenants", "{'limit': 'default', 'mode': 'default'}", 200);
  }

  private static String post(String path, String json, int status) {
    return message(
        app.send("POST", ROOT + path, json.replace('\'', '"'), "Content-Type", "application/json"),
        status);
  }

  private static String message(HttpResponse<String> response, int status) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    return JsonPath.read(response.body(), "$.message");
  }

  private static Map<String, Object> read(String path, String jsonPath) {
    return JsonPath.read(app.get(ROOT + path).body(), jsonPath);
  }

  private static long admitted(int calls, String policy, String key) {
    return IntStream.range(0, calls)
        .filter(call -> app.limiter(policy).tryAcquire(key).allowed())
        .count();
  }

  private static String in(Duration time) {
    return KeyListing.format(Instant.EPOCH.plusNanos(app.time.nanos()).plus(time));
  }

  @Test
  void anOverrideChangesOneKeyUntilItEndsAndIsLoggedWithItsNote(CapturedOutput log) {
    String note = "<b>ticket</b> ${java.version} %s {}";
    String until = in(Duration.ofHours(2));

    HttpResponse<String> answer =
        app.send(
            "POST",
            ROOT + "tenants",
            "{\"key\": \"acme\", \"limit\": \"5 per minute\", \"duration\": \"2h\", \"note\": \""
                + note
                + "\"}",
            "Content-Type",
            "application/json",
            "Authorization",
            "Basic " + HttpHeaders.encodeBasicAuth("support", "secret", null));

    assertThat(message(answer, 200))
        .contains(
            "Its limit is now 5/1m, 100/month, 3 concurrent", "this instance until it restarts");
    assertThat(log.getAll().lines())
        .contains(
            "INFO audit: Overrode the limit of key \"acme\" of policy tenants with 5/1m until "
                + until
                + " for \"support\", note: \""
                + note
                + "\"");
    assertThat(read("tenants", "$.overrides"))
        .isEqualTo(
            Map.of(
                "count",
                1,
                "items",
                List.of(
                    Map.of(
                        "label",
                        "acme",
                        "limit",
                        "5/1m",
                        "windows",
                        List.of("1m"),
                        "until",
                        until,
                        "note",
                        note,
                        "by",
                        "support"))));
    assertThat(admitted(9, "tenants", "acme")).isEqualTo(5);
    assertThat(admitted(9, "tenants", "other")).isEqualTo(2);
    app.time.advance(Duration.ofHours(2));
    assertThat(read("tenants", "$.overrides")).containsEntry("count", 0);
    assertThat(admitted(9, "tenants", "acme")).isEqualTo(2);
  }

  @Test
  void aKeyInTheQueryOverridesThatKeyAndDefaultRemovesIt(CapturedOutput log) {
    post("tenants?key=acme", "{'limit': '5/1m'}", 200);
    assertThat(read("tenants?key=acme", "$"))
        .containsEntry("limitSource", "override")
        .doesNotContainKeys("configured", "changes");

    assertThat(post("tenants?key=acme", "{'limit': ' Default '}", 200))
        .contains("Removed", "now 2/1m");
    assertThat(post("tenants?key=acme", "{'limit': 'default'}", 200)).contains("Found no override");
    assertThat(log).contains("Removed the override of key \"acme\" of policy tenants");
  }

  @Test
  void theWindowOfAnOverrideIsReadAsThatOfAReset() {
    post("tenants?key=acme", "{'limit': '5/1m, 500/month, 3 concurrent'}", 200);

    assertThat(post("tenants?key=acme", "{'limit': 'default', 'window': 'mnth'}", 400))
        .contains("is no window");
    assertThat(post("tenants?key=acme", "{'limit': 'default', 'window': '60s, Month'}", 200))
        .contains("Removed", "now 2/1m, 100/month");
    assertThat(post("tenants?key=acme", "{'limit': 'default', 'window': 'concurrent'}", 200))
        .contains("Removed");
  }

  @Test
  void aWindowWithoutAKeyDoesNotChangeTheWholePolicy() {
    assertThat(post("tenants", "{'limit': 'default', 'window': '1m'}", 400))
        .contains("takes no window");
  }

  @Test
  void aPauseClosesOneKeyIsNeverShortenedAndCanBeLifted(CapturedOutput log) {
    double before = app.meter("rejections", "tenants", "reason", "paused");
    String until = in(Duration.ofMinutes(10));

    assertThat(post("tenants", "{'key': 'acme', 'pause': '10m', 'note': 'unpaid'}", 200))
        .contains("until " + until);
    assertThat(post("tenants", "{'key': 'acme', 'pause': '1m'}", 200)).contains("as it was");

    assertThat(admitted(1, "tenants", "acme")).isZero();
    assertThat(app.meter("rejections", "tenants", "reason", "paused")).isEqualTo(before + 1);
    assertThat(read("tenants", "$.closed.items[0]"))
        .isEqualTo(Map.of("label", "acme", "cause", "paused", "until", until, "note", "unpaid"));
    assertThat(read("tenants?key=acme", "$.usage")).containsEntry("closedUntil", until);
    post("tenants", "{'key': 'acme', 'pause': 'off', 'note': 'paid'}", 200);
    assertThat(admitted(1, "tenants", "acme")).isEqualTo(1);
    assertThat(log)
        .contains(
            "Paused key \"acme\"",
            "note: \"unpaid\"",
            "Resumed key \"acme\" of policy tenants, note: \"paid\"");
  }

  @Test
  void aLabelStandsForItsKeyInEveryRequest(CapturedOutput log) {
    assertThat(admitted(5, "search", SECRET)).isEqualTo(1);
    Map<String, Object> ban = read("search", "$.closed.items[0]");
    String label = (String) ban.get("label");
    String query = "search?label=" + URLEncoder.encode(label, StandardCharsets.UTF_8);
    assertThat(ban).containsEntry("cause", "banned");
    assertThat(app.meter("rejections", "search", "reason", "banned")).isEqualTo(1);

    assertThat(read(query, "$")).containsEntry("label", label).containsEntry("retryAfter", 900.0);
    assertThat(message(app.send("DELETE", ROOT + query + "&note=asked", ""), 200))
        .startsWith("Reset key \"" + label);
    post("search", "{'label': '" + label + "', 'limit': '2/1m'}", 200);

    assertThat(admitted(3, "search", SECRET)).isEqualTo(2);
    assertThat(log).contains("of policy search and lifted its pause or ban, note: \"asked\"");
    assertThat(read("search", "$") + log.getAll()).doesNotContain("0123456789");
  }

  @Test
  void aReadingShowsEachRateAndTheCallsInFlight() {
    app.time.advanceTo(Instant.parse("2040-01-31T00:00:00Z"));
    String end = midnight(today().withDayOfMonth(1).plusMonths(1));
    try (Permit call = app.limiter("tenants").reserve("acme", 1)) {
      assertThat(call.decision().allowed()).isTrue();

      assertThat(read("tenants?key=acme", "$.usage"))
          .isEqualTo(
              JsonPath.<Map<String, Object>>read(
                  """
                  {"degraded": false, "rates": [
                    {"window": "1m", "limit": 2, "used": 1, "remaining": 1, "resetAfter": 60.0},
                    {"window": "month", "limit": 100, "used": 1, "remaining": 99, "resetAfter": %d.0,
                     "overage": 0, "periodStart": "%s", "periodEnd": "%s", "zone": "Europe/Berlin"},
                    {"window": "concurrent", "limit": 3, "used": 1, "remaining": 2, "resetAfter": 0.0}]}
                  """
                      .formatted(
                          Instant.parse(end).getEpochSecond() - app.time.nanos() / 1_000_000_000,
                          midnight(today().withDayOfMonth(1)),
                          end),
                  "$"));
      assertThat(read("tenants", "$")).containsEntry("inFlight", 1);
      assertThat(app.meter("in.flight", "tenants")).isEqualTo(1);
    }
    assertThat(app.meter("in.flight", "tenants")).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tenants?key=acme      | limit      | 2/1m, 100/month, 3 concurrent
          tenants?key=globex    | limit-from | 70/1m
          tenants?key=initech   | tier       | 9/1m
          plans?key=203.0.113.7 | unknown    | 1/1m
          """)
  void aReadingSaysWhereTheLimitComesFrom(String path, String source, String limit) {
    assertThat(read(path, "$"))
        .containsEntry("limitSource", source)
        .containsEntry("keyLimit", limit);
  }

  @Test
  void aReadingWhoseTierFailsSaysThatItsLimitIsNotKnown() {
    assertThat(read("graded?key=no%20uri", "$")).containsEntry("limitSource", "unknown");
    assertThat(read("graded?key=no%20uri", "$.usage")).containsEntry("degraded", true);
  }

  @Test
  void aPauseUnderAPolicyThatIsNotEnforcedSaysThatItRefusesNobody() {
    assertThat(post("trial", "{'key': 'acme', 'pause': '1m'}", 200))
        .endsWith("The policy's mode is shadow, so it refuses nobody now.");
    assertThat(admitted(1, "trial", "acme")).isOne();
  }

  @Test
  void aResetSaysWhetherAnythingWasCounted() {
    assertThat(admitted(1, "tenants", "acme")).isEqualTo(1);

    assertThat(message(app.send("DELETE", ROOT + "tenants?key=ACME", ""), 200))
        .startsWith("Nothing was counted for this key");
    assertThat(message(app.send("DELETE", ROOT + "tenants?key=acme", ""), 200))
        .startsWith("Reset key");
  }

  @Test
  void aListingHasTheHundredThatEndSoonest() {
    IntStream.range(0, 150)
        .forEach(key -> app.limiter("tenants").pause("t" + key, Duration.ofMinutes(150 - key)));

    assertThat(read("tenants", "$.closed")).containsEntry("count", 150);
    assertThat(JsonPath.<List<String>>read(read("tenants", "$.closed"), "$.items[*].label"))
        .hasSize(100)
        .startsWith("t149")
        .endsWith("t50");
  }

  @Test
  void aPolicysChangeSaysWhatItIgnoredAndWhichWindowIsNew() {
    assertThat(read("tenants?limit=5/2m,9/month", "$"))
        .containsEntry("newWindows", List.of("2m"))
        .doesNotContainKey("changes");

    assertThat(
            post(
                "tenants",
                "{'limit': '5/2m', 'mode': 'shadow', 'duration': '2h', 'colour': 'red'}",
                200))
        .contains("The window 2m is new and starts empty", "The duration was ignored");
    post("tenants", "{'mode': 'default'}", 200);

    assertThat(read("tenants", "$"))
        .containsEntry("mode", "enforce")
        .containsEntry("changes", Map.of("instance", Map.of("limit", "5/2m")));
  }

  static Stream<Arguments> badRequests() {
    return Stream.of(
        Arguments.of("{'key': '', 'limit': '9/1m'}", "The key is missing"),
        Arguments.of("{'key': ' ', 'limit': '9/1m'}", "The key is missing"),
        Arguments.of("{'key': null, 'limit': '9/1m'}", "The key is null"),
        Arguments.of("{'key': ['a'], 'limit': '9/1m'}", "an object or an array"),
        Arguments.of("{'key': 'a', 'limit': '9/1m'", "no JSON object"),
        Arguments.of("null", "no JSON object"),
        Arguments.of("{'label': '', 'limit': '9/1m'}", "is in no listing"),
        Arguments.of("{'label': '*** #00000000', 'pause': '1m'}", "is in no listing"),
        Arguments.of("{'key': 'a', 'label': 'a', 'pause': '1m'}", "both a key and a label"),
        Arguments.of("{'key': 'a', 'mode': 'off'}", "belongs to the whole policy"),
        Arguments.of(
            "{'key': 'a', 'limit': '9/1m', 'scope': 'fleet'}", "belongs to the whole policy"),
        Arguments.of("{'key': 'a'}", "either a limit or a pause"),
        Arguments.of("{'key': 'a', 'limit': '9/1m', 'pause': '1m'}", "either a limit or a pause"),
        Arguments.of("{'key': 'a', 'limit': '9/15'}", "has no time unit"),
        Arguments.of("{'key': 'a', 'limit': '${9}/1m'}", "limit is \"${9}/1m\""),
        Arguments.of("{'key': 'a', 'limit': '" + "9".repeat(30) + "/1m'}", "limit is \"999"),
        Arguments.of(
            "{'key': 'a', 'limit': '" + "1/1s,".repeat(1000) + "'}",
            "The limit has 5000 characters"),
        Arguments.of(
            "{'key': 'a', 'limit': '9/1m', 'duration': '2'}",
            "duration is \"2\", which has no time unit"),
        Arguments.of("{'key': 'a', 'limit': '9/1m', 'duration': '-2h'}", "duration is \"-2h\""),
        Arguments.of("{'key': 'a', 'limit': '9/1m', 'duration': '99999999999999999999d'}", "366"),
        Arguments.of("{'key': 'a', 'pause': '0s'}", "would end at once"),
        Arguments.of("{'key': 'a', 'pause': 'true'}", "pause is \"true\""),
        Arguments.of("{'key': 'a', 'pause': '1m', 'duration': '2h'}", "has no meaning here"),
        Arguments.of(
            "{'key': 'a', 'pause': '1m', 'note': 'a\\nINFO audit: forged'}", "a line break"),
        Arguments.of(
            "{'limit': '9/1m', 'note': '" + "n".repeat(201) + "'}", "The note has 201 characters"),
        Arguments.of("{'pause': '10m'}", "The pause was ignored, because it needs a key"),
        Arguments.of("{'limit': '9/1m', 'scope': 'fleet'}", "is kept in memory"),
        Arguments.of("{'limit': '9/1m', 'scope': 'flet'}", "Did you mean fleet?"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("badRequests")
  void badInputIsNamedAndChangesNothing(String json, String cause, CapturedOutput log) {
    Map<String, Object> before = read("tenants", "$['limit','mode','overrides','closed']");
    int logged = log.getAll().length();

    assertThat(post("tenants", json, 400)).contains(cause);

    assertThat(read("tenants", "$['limit','mode','overrides','closed']")).isEqualTo(before);
    assertThat(log.getAll().substring(logged)).isEmpty();
  }

  private static LocalDate today() {
    return LocalDate.ofInstant(
        Instant.EPOCH.plusNanos(app.time.nanos()), ZoneId.of("Europe/Berlin"));
  }

  private static String midnight(LocalDate start) {
    return start.atStartOfDay(ZoneId.of("Europe/Berlin")).toInstant().toString();
  }

  @Test
  void untilTakesAnInstantOrTheEndOfADateOrPeriodInTheKeysZone() {
    String month = midnight(today().withDayOfMonth(1).plusMonths(1));
    post("tenants", "{'key': 'a', 'limit': '500/month', 'until': 'period'}", 200);
    post("tenants", "{'key': 'b', 'limit': '5/1m', 'until': '" + today().plusDays(400) + "'}", 200);
    post("tenants", "{'key': 'c', 'limit': '5 per calendar day', 'until': 'period'}", 200);
    post("tenants", "{'key': 'd', 'pause': 'on', 'until': '" + in(Duration.ofHours(5)) + "'}", 200);

    assertThat(read("tenants?key=a", "$.keyOverrides[0]")).containsEntry("until", month);
    assertThat(read("tenants?key=a", "$.usage.rates[1]"))
        .containsEntry("used", 0)
        .containsEntry("periodEnd", month)
        .containsEntry("zone", "Europe/Berlin");
    assertThat(read("tenants?key=b", "$.keyOverrides[0]"))
        .containsEntry("until", midnight(today().plusDays(401)));
    assertThat(read("tenants?key=c", "$.keyOverrides[0]"))
        .containsEntry("until", midnight(today().plusDays(1)));
    assertThat(read("tenants?key=d", "$.usage"))
        .containsEntry("closedUntil", in(Duration.ofHours(5)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    {'key': 'a', 'limit': '5/1m', 'until': '1969-01-01'}                   | is in the past
    {'key': 'a', 'limit': '5/1m', 'until': '9999-01-01'}                   | more than ten years
    {'key': 'a', 'limit': '5/1m', 'until': '1971-02-30'}                   | is no instant, date or period
    {'key': 'a', 'limit': '5/1m', 'until': 'period'}                       | needs a calendar rate
    {'key': 'a', 'limit': '5/1m', 'until': '1971-01-01', 'duration': '1h'} | both a duration and until
    {'key': 'a', 'pause': 'on'}                                            | The pause has no end
    {'limit': '5/1m', 'until': '1971-01-01'}                               | takes no until
    """)
  void aBadEndChangesNothing(String json, String message) {
    assertThat(post("search", json, 400)).contains(message);
    assertThat(read("search?key=a", "$"))
        .containsEntry("keyLimit", "1/1m")
        .containsEntry("seen", false);
  }

  @Test
  void aResetOfOneWindowLeavesTheMonthAndThePauseAndAWholeOneSaysWhatItLifts() {
    admitted(3, "tenants", "acme");
    post("tenants", "{'key': 'acme', 'pause': '1h'}", 200);

    for (String window : List.of("1h", "concurrent", "", "1m,2/1h")) {
      assertThat(message(app.send("DELETE", ROOT + "tenants?key=acme&window=" + window, ""), 400))
          .startsWith("window is");
    }
    assertThat(message(app.send("DELETE", ROOT + "tenants?key=acme&window=60s", ""), 200))
        .contains("the window 1m", "still paused");

    assertThat(app.limiter("tenants").usage("acme").rates())
        .extracting(rate -> rate.used())
        .containsExactly(0L, 2L, 0L);
    assertThat(message(app.send("DELETE", ROOT + "tenants?key=acme", ""), 200))
        .contains("lifted its pause");
  }

  @Test
  void aSearchListsThePoliciesThatHaveCountedClosedOrOverriddenAKey() {
    admitted(1, "tenants", " acme");
    post("search", "{'key': ' acme', 'pause': '1h'}", 200);
    post("trial", "{'key': ' acme', 'limit': '5/1m'}", 200);

    assertThat(
            JsonPath.<Map<String, Object>>read(
                app.get("/actuator/slidegate?key=%20acme").body(), "$.policies"))
        .containsOnlyKeys("tenants", "search", "trial");
    assertThat(
            JsonPath.<Map<String, Object>>read(
                app.get("/actuator/slidegate?key=%20Acme").body(), "$.policies"))
        .isEmpty();
    assertThat(app.status("/actuator/slidegate?key=")).isEqualTo(400);
  }

  @Test
  void aWindowThatComesBackIsNotSaidToStartEmpty() {
    assertThat(post("tenants", "{'limit': '2/3m'}", 200)).contains("3m is new and starts empty");

    assertThat(read("tenants?limit=0/1m", "$").get("warnings").toString())
        .contains(
            "3m no longer applies",
            "1m comes back with what it counted earlier",
            "refuses every call",
            "limit-from")
        .doesNotContain("empty");
    assertThat(post("tenants", "{'limit': '2/1m'}", 200))
        .contains("1m comes back")
        .doesNotContain("empty");
  }
}
