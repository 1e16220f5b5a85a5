package dev.slidegate.sample.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.Permit;
import dev.slidegate.Usage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;

/** The dashboard behind a load balancer, on two instances with policies on Redis and on SQL. */
class FleetDashboardTest {
  private static final String SECRET = "a-long-secret-key-1234";
  private static final ManualTimeSource TIME = new ManualTimeSource();

  @TempDir static Path folder;
  private static Process redis;
  private static Browser browser;
  private static RunningShop one;
  private static RunningShop other;
  private static RoundRobin balancer;

  /** Instances that share no sessions keep the CSRF token in a cookie. */
  @EnableAutoConfiguration
  static class Service {
    @Bean
    SecurityFilterChain security(HttpSecurity http) {
      return http.csrf(csrf -> csrf.csrfTokenRepository(new CookieCsrfTokenRepository())).build();
    }

    @Bean
    DataSource slidegateDataSource() {
      JdbcDataSource database = new JdbcDataSource();
      database.setURL("jdbc:h2:mem:fleet-dashboard;DB_CLOSE_DELAY=-1");
      return database;
    }
  }

  @BeforeAll
  static void start() throws IOException {
    String program = Programs.require("FleetDashboardTest", "redis-server").toString();
    browser = new Browser("FleetDashboardTest");
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    redis =
        new ProcessBuilder(program, "--bind", "127.0.0.1", "--port", "" + port, "--save", "")
            .directory(folder.toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    TIME.advance(Duration.between(Instant.EPOCH, Instant.now()));
    one = instance(port);
    other = instance(port);
    balancer = new RoundRobin(one, other);
  }

  private static RunningShop instance(int redisPort) {
    return new RunningShop(
        List.of(Service.class),
        List.of(TIME),
        "spring.config.name=dashboard,fleet",
        "spring.data.redis.port=" + redisPort);
  }

  @BeforeEach
  void useALaptop() {
    browser.emulate(1280, "light");
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable each : new AutoCloseable[] {browser, balancer, one, other}) {
      if (each != null) {
        each.close();
      }
    }
    if (redis != null) {
      redis.destroyForcibly().waitFor();
    }
  }

  private static void open(String policy) {
    browser.open(balancer.url("/actuator/slidegate#" + policy));
    browser.sees("#name", policy);
    browser.sees("#instance", "All 2 instances");
  }

  private static long admitted(RunningShop instance, int calls, String policy, String key) {
    return IntStream.range(0, calls)
        .filter(call -> instance.limiter(policy).tryAcquire(key).allowed())
        .count();
  }

  private static List<Long> used(String policy, String key) {
    return one.limiter(policy).usage(key).rates().stream().map(Usage.Rate::used).toList();
  }

  private static void inspect(String key) {
    browser.submit("#key", key);
    browser.sees("#reading-source", "Its limit is");
  }

  private static List<Long> limits(String policy) {
    return Stream.of(one, other)
        .map(each -> each.limiter(policy).peek("nobody").limit())
        .sorted()
        .toList();
  }

  @Test
  void theFleetIsShownAndRememberedWithWhomItRefusedAndWhoChangedIt() {
    admitted(one, 31, "busy", "left");
    admitted(one, 21, "busy", "both");
    admitted(other, 26, "busy", "right");
    admitted(other, 20, "busy", "both");
    open("busy");

    browser.sees("#refused-total", "95 in all");
    browser.sees("#most-refused li", "both", "40");
    browser.sees("nav a[title=busy]", "95 refused lately");
    assertThat(browser.driver.getTitle()).startsWith("busy");
    browser.click("#instances .open");
    browser.eventually(() -> assertThat(browser.find("#refused").getText()).isIn("50", "45"));
    browser.choose("#instance", "All 2 instances");
    browser.type("#change-note", "ticket 7");
    browser.submit("#new-limit", "2/1h");
    browser.sees("#audit", "across the fleet from 1/1h", "ticket 7");
    assertThat(browser.value("#change-note")).isEmpty();

    TIME.advance(Duration.ofMinutes(10));
    open("busy");
    browser.click("#spans [value='1h']");
    browser.sees("#refused", "95");
    assertThat(browser.findAll("#traffic-chart .writes-mark")).hasSize(1);
    browser.find("#traffic-chart").sendKeys(Keys.ARROW_LEFT.toString().repeat(11));
    browser.sees("#moment", "95 refused", "both", "40", "ticket 7");
    browser.keepPicture("fleet");
    browser.click("#spans [value='1d']");
    browser.sees("#admitted-total", "the last day");
    browser.click("#traffic-chart .rejections");
    browser.sees("#moment-keys", "both");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void aRowsResetFreesTheWindowThatRefusesAndMoreNeedsAConfirmation() {
    assertThat(admitted(one, 4, "quota", "paused")).isEqualTo(3);
    one.limiter("quota").pause("paused", Duration.ofDays(1));
    open("quota");

    browser.click("#most-refused [aria-label='Reset paused']");
    browser.sees("#list-answer", "Reset the window 1h", "still paused");
    assertThat(used("quota", "paused")).containsExactly(0L, 3L);

    browser.click("#reset");
    browser.sees("#question", "The 3 counted in its month", "Its pause or ban");
    browser.press(Keys.ESCAPE);
    browser.seesNo("#question");
    assertThat(used("quota", "paused")).containsExactly(0L, 3L);
    browser.click("#reset");
    browser.click("#confirm");
    browser.sees("#key-answer", "lifted its pause");
    assertThat(used("quota", "paused")).containsExactly(0L, 0L);
  }

  @Test
  void overridesCombineEndWithThePeriodAndKeepTheirInputOnAnError() {
    open("quota");
    inspect("raised");
    browser.sees("#rates", "0 of 100, turns on", "(Europe/Berlin)");

    browser.type("#note", "first raise");
    browser.submit("#override-limit", "50/1h");
    browser.sees("#key-answer", "Overrode");
    browser.type("#override-end", "2027-02-30");
    browser.submit("#override-limit", "500/month");
    browser.sees("#key-answer", "is no instant, date or period");
    assertThat(browser.value("#override-limit")).isEqualTo("500/month");
    assertThat(browser.find("#override-end").getDomAttribute("aria-invalid")).isEqualTo("true");
    browser.submit("#override-end", "period");

    browser.sees("#reading-source", "50/1h, 500/month");
    browser.sees("#key-answer", "Overrode");
    assertThat(browser.find("#key-answer").getText()).doesNotContainPattern("T\\d\\d:");
    assertThat(browser.find("#key-overrides").getText()).containsOnlyOnce("first raise");
    browser.find("#key-overrides [aria-label='Remove 50/1h']").sendKeys(Keys.ENTER);
    browser.sees("#reading-source", "3/1h, 500/month");
    assertThat(browser.driver.switchTo().activeElement().getTagName()).isNotEqualTo("body");
  }

  @Test
  void theFleetsChangesAndAnInstancesAreShownAndUndoneEachByItself() {
    open("changed");
    browser.choose("#new-mode", "shadow");
    browser.submit("#new-limit", "200/1h");
    browser.sees("#change-answer", "across the fleet");
    browser.find("#new-scope option:last-child").click();
    browser.submit("#new-limit", "300/1h");
    browser.sees(
        "#changes", "limit 200/1h for the fleet", "mode shadow for the fleet", "limit 300/1h for");
    browser.eventually(() -> assertThat(limits("changed")).containsExactly(200L, 300L));

    browser.eventually(
        () -> browser.find("#changes [aria-label^='Undo limit 300']").sendKeys(Keys.ENTER));
    browser.eventually(() -> assertThat(limits("changed")).containsExactly(200L, 200L));
    browser.sees("#undo-answer", "from 300/1h (shadow) to 200/1h (shadow)");
    assertThat(browser.driver.switchTo().activeElement().getTagName()).isNotEqualTo("body");
    browser.click("#changes [aria-label^='Undo limit 200']");
    browser.eventually(() -> assertThat(limits("changed")).containsExactly(100L, 100L));
    browser.sees("#mode", "shadow");
  }

  @ParameterizedTest
  @CsvSource({
    "20/1s, 1000/1d no longer applies",
    "0/1s, refuses every call",
    "'11/1s, 1000/1d', limit-from"
  })
  void aChangeWithConsequencesNamesThemAndCanBeCancelled(String limit, String consequence) {
    open("plans");

    browser.submit("#new-limit", limit);
    browser.sees("#question", consequence);
    browser.click("#cancel");

    browser.seesNo("#question");
    assertThat(browser.value("#new-limit")).isEqualTo(limit);
    assertThat(limits("plans")).containsExactly(10L, 10L);
  }

  @Test
  void enforcingAShadowPolicyListsOnlyRealRefusals() {
    admitted(one, 9, "shadowed", "earlier");
    open("shadowed");
    browser.sees("#most-refused", "earlier");

    browser.choose("#new-mode", "enforce");
    browser.click("#apply");
    browser.eventually(
        () -> assertThat(other.limiter("shadowed").tryAcquire("later").allowed()).isFalse());

    browser.eventually(
        () ->
            assertThat(browser.find("#most-refused").getText())
                .contains("later")
                .doesNotContain("earlier"));
  }

  @Test
  void anErrorAndAReadingComeIntoView() {
    admitted(one, 4, "quota", "tapped");
    open("quota");
    browser.submit("#new-limit", "5/15");
    browser.sees("#change-answer", "has no time unit");
    browser.seesInView("#change-answer");
    browser.seesInView("#new-limit[aria-invalid=true]");
    browser.press("m");
    browser.seesNo("#change-answer, [aria-invalid]");

    browser.emulate(390, "light");
    open("quota");
    browser.click("#most-refused li:has([aria-label='Reset tapped']) .open");
    browser.seesInView("#reading-text");
  }

  @Test
  void aSaveThatTimesOutIsNotKnownAndThenShowsThatItLanded() {
    open("late");
    balancer.holdWrites();
    try {
      browser.submit("#new-limit", "7/1h");
      browser.sees("#change-answer", "Not known", "Now: 1/1h");
    } finally {
      balancer.releaseWrites();
    }

    browser.sees("#change-answer", "Now: 7/1h (enforce) for the fleet");
  }

  @Test
  void aWriteWhileRedisIsFrozenIsNotDoneAndTheComplaintGoesWithTheOutage() throws Exception {
    open("frozen");
    signal("STOP");
    try {
      browser.choose("#new-mode", "off");
      browser.click("#apply");
      browser.sees("#change-answer", "Not done");
      browser.sees("#trouble", "Redis does not answer");
    } finally {
      signal("CONT");
    }

    browser.seesNo("#change-answer, #trouble");
    browser.sees("#audit", "Not done: Change policy frozen");
    assertThat(browser.find("#mode").getText()).isEqualTo("enforce");
  }

  private static void signal(String name) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + redis.pid()).start().waitFor())
        .isZero();
  }

  @Test
  void aCustomerIsFoundUnderEveryPolicyAndAMisspeltOneIsNeverSeen() {
    admitted(one, 2, "quota", "acme");
    admitted(other, 2, "keyed", "acme");
    admitted(one, 1, "quota", " spaced");
    admitted(one, 2, "keyed", SECRET);
    open("quota");

    browser.submit("#search-key", "acme");
    browser.sees("#found-list", "keyed", "next call in", "quota", "1 remaining");
    inspect("acme");
    browser.sees("#elsewhere", "refused under another policy: keyed");
    inspect("Acme");
    browser.sees("#reading-text", "Never seen");
    inspect(" spaced");
    browser.sees("#reading-text", "2 remaining");

    String label =
        JsonPath.<List<String>>read(
                RunningShop.send("GET", one.url("/actuator/slidegate/keyed")).body(),
                "$.mostRefused[*].label")
            .get(0);
    browser.eventually(
        () ->
            assertThat(RunningShop.send("GET", other.url("/actuator/slidegate/keyed")).body())
                .contains(label));
    browser.submit("#search-key", label);
    browser.sees("#found-title", label);
    browser.click("#found-list .open");
    browser.sees("#reading-label", label);
    browser.sees("#reading-text", "0 remaining");
  }

  @Test
  void aKeyShowsItsDaysIsToppedUpAndIsExported() throws IOException {
    browser.driver.executeCdpCommand(
        "Browser.setDownloadBehavior",
        Map.of("behavior", "allow", "downloadPath", folder.toString()));
    open("billed");
    inspect("=globex");
    browser.type("#top-up-credits", "5");
    browser.submit("#top-up-id", "pay_42");
    browser.sees("#account", "5 credits", "pay_42");
    other.limiter("billed").charge("=globex", 17);

    browser.sees("#days", "Quota 10", "Credits 5", "Overage 2");
    assertThat(browser.findAll("#days-chart .column")).hasSize(3);
    browser.keepPicture("billing");
    browser.emulate(390, "dark");
    browser.keepPicture("billing-phone");
    browser.driver.executeScript("document.getElementById('export-to').value = '2999-01-01'");
    browser.click("#export button");
    browser.sees("#export-answer", "Saved billed-");
    Path saved =
        folder.resolve(browser.find("#export-answer").getText().replaceAll("Saved |\\.$", ""));
    browser.eventually(
        () -> assertThat(saved).content().containsPattern("\"'=globex\",[\\d-]+,17,5,2"));
  }

  @Test
  void sharesAndAnAdaptiveLimitAreAddedUpOverTheInstances() {
    one.limiter("shared").share("acme").tryAcquire("global", 7);
    other.limiter("shared").share("acme").tryAcquire("global", 5);
    other.limiter("shared").share("globex", 3).tryAcquire("global", 2);
    open("shared");
    browser.sees("#shares li", "acme", "12 of 100 in 1h");
    browser.sees("#shares li + li", "globex", "weight 3");

    try (Permit first = one.limiter("adaptive").reserve("global", 1);
        Permit second = other.limiter("adaptive").reserve("global", 1)) {
      open("adaptive");
      browser.sees("#in-flight", "2");
      browser.sees(
          "#places",
          "the limit has found " + (first.decision().limit() + second.decision().limit()));
      TIME.advance(Duration.ofSeconds(10));
      browser.eventually(
          () -> assertThat(browser.findAll("#concurrency-chart .concurrency-limit")).hasSize(1));
    }
  }
}
