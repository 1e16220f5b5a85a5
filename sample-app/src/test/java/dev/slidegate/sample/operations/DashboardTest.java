package dev.slidegate.sample.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.sample.BookshopApplication;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.WebElement;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.util.FileSystemUtils;

/** The dashboard in a real browser, on a management port with another base path and CSRF on. */
class DashboardTest {
  @AutoClose private static Browser browser;
  @AutoClose private static RunningShop shop;
  private static String dashboard;

  @BeforeAll
  static void start() {
    browser = new Browser("DashboardTest");
    shop =
        new RunningShop(
            "management.server.port=0",
            "management.server.address=127.0.0.1",
            "management.endpoints.web.base-path=/ops",
            "slidegate.policies.pages.limit=1/1m",
            "slidegate.policies.pages.key=path");
    dashboard = "http://" + shop.address("management") + "/ops/slidegate";
  }

  private static void open(String url, String policy) {
    browser.open(url + "#" + policy);
    browser.sees("#name", policy);
  }

  private static int askForBooks() {
    return RunningShop.send("GET", shop.url("/api/books")).statusCode();
  }

  private static void refuse(String policy, String key) {
    assertThat(
            IntStream.range(0, 20)
                .mapToObj(unused -> shop.limiter(policy).tryAcquire(key))
                .toList())
        .anyMatch(decision -> !decision.allowed());
  }

  @Test
  void aFloodAppearsAndAResetLetsRequestsPassAgain() {
    open(dashboard, "api");
    browser.sees("#nobody", "Nobody has been refused");

    assertThat(IntStream.range(0, 130).map(unused -> askForBooks()).filter(status -> status == 429))
        .hasSize(30);
    browser.sees("#refused-total", "30 in all");
    browser.sees("#most-refused", "127.0.0.1");
    browser.sees("#max", "100%");
    browser.eventually(() -> assertThat(browser.findAll("#traffic-chart .rejections")).hasSize(1));

    browser.find("#most-refused .open").click();
    browser.sees("#reading-text", "0 remaining, next call in 1 min");
    browser.click("#rates button");
    browser.sees("#reading-text", "100 remaining");

    assertThat(askForBooks()).isEqualTo(200);
    browser.sees("#admitted-total", "101 in all");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void aLimitIsChangedFromThePageAndABadOneIsExplained() {
    open(dashboard, "api");
    browser.find("nav a[title=export]").click();
    browser.sees("#name", "export");

    browser.submit("#new-limit", "5/15");
    browser.sees("#change-answer", "has no time unit");
    browser.submit("#new-limit", "7 per hour");
    browser.sees("#changes", "in place of 10000/1h");

    assertThat(shop.limiter("export").peek("reader").limit()).isEqualTo(7);
  }

  @Test
  void aSecretKeyIsRecognisedByInspectingIt() {
    refuse("search", "a-long-secret-key-1234");
    open(dashboard, "search");
    assertThat(browser.driver.getPageSource()).contains("***1234").doesNotContain("a-long-secret");

    browser.submit("#key", " a-long-secret-key-1234 ");

    browser.sees("#most-refused [aria-current=true]", "***1234");
  }

  @Test
  void keysStayText() {
    List<String> keys =
        List.of(
            "<script>document.title='run'</script><img src=x>",
            "two\nlines",
            "${document.title='run'}&a=#b");
    keys.forEach(key -> refuse("pages", key));
    open(dashboard, "pages");

    List<WebElement> listed = browser.findAll("#most-refused .key");
    assertThat(listed)
        .extracting(key -> key.getDomProperty("textContent"))
        .containsExactlyInAnyOrderElementsOf(keys);
    for (WebElement key : listed) {
      key.click();
      browser.sees("#reading-label", key.getText());
      browser.sees("#reading-text", "0 remaining");
    }
    assertThat(browser.findAll("main script, main img")).isEmpty();
    assertThat(browser.driver.getTitle()).startsWith("pages · Slidegate");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void thePageRunsNoScriptButItsOwnAndReachesNoOtherOrigin() {
    open(dashboard, "api");

    browser.driver.executeScript(
        """
        fetch(arguments[0]).catch(() => {});
        try { document.body.innerHTML = '<p>replaced</p>'; } catch {}
        """,
        shop.url("/"));

    browser.sees("#name", "api");
    List<String> complaints = new ArrayList<>();
    browser.eventually(
        () -> {
          complaints.addAll(browser.complaints());
          assertThat(String.join("\n", complaints)).contains("connect-src", "TrustedHTML");
        });
  }

  @Test
  void aBrowsersWriteNeedsTheCsrfTokenAndCurlsDoesNot() {
    String reset = dashboard + "/stock?key=global";

    assertThat(
            RunningShop.send("DELETE", reset, "Origin", "http://" + shop.address("management"))
                .statusCode())
        .isIn(401, 403);
    assertThat(RunningShop.send("DELETE", reset).statusCode()).isEqualTo(200);
  }

  static class SinglePageCsrf {
    @Bean
    @Order(0)
    SecurityFilterChain actuator(HttpSecurity http) {
      return http.securityMatcher("/actuator/**").csrf(csrf -> csrf.spa()).build();
    }
  }

  @Test
  void writesAlsoPassTheCsrfSetUpOfASinglePageApplication() {
    try (RunningShop singlePage =
        new RunningShop(List.of(BookshopApplication.class, SinglePageCsrf.class), List.of())) {
      open(singlePage.url("/actuator/slidegate"), "api");

      browser.submit("#new-limit", "7/1m");

      browser.sees("#change-answer", "Changed policy api");
    }
  }

  @Test
  void aNewcomersClickMovesTheChartsAndAReadOnlyPageOffersNoWrites() {
    try (RunningShop readOnly = new RunningShop("management.endpoint.slidegate.access=read-only")) {
      browser.driver.get(readOnly.url("/"));
      browser.find("button").click();

      browser.sees("#access", "read-only");
      browser.click("nav a[title=api]");
      browser.eventually(
          () -> assertThat(browser.findAll("#traffic-chart .admitted")).isNotEmpty());
      browser.sees("#name", "api");
      browser.submit("#key", "203.0.113.7");
      browser.sees("#reading-label", "203.0.113.7");
      assertThat(browser.findAll("#reset, #change")).hasSize(2).noneMatch(WebElement::isDisplayed);
    }
    browser.sees("#connection", "offline");
  }

  @Test
  void theHomePageLeadsToTheLoginFormWhoseSixthWrongPasswordGetsThePage() {
    browser.open(shop.url("/"));
    browser.find("a[href=login]").click();
    for (int attempt = 0; attempt < 6; attempt++) {
      WebElement form = browser.find("form");
      browser.type("#username", "writer");
      browser.submit("#password", "guess");
      browser.eventually(() -> assertThat(browser.findAll("form")).doesNotContain(form));
      browser.sees("body", attempt < 5 ? "Invalid credentials" : "Too many attempts");
    }

    browser.sees("body", "Please try again in 15 min.");
    assertThat(
            browser.driver.executeScript(
                "return performance.getEntriesByType('navigation')[0].responseStatus"))
        .isEqualTo(429L);
  }

  @Test
  void anExpiredLoginFormIsOfferedAgainAndALoginEndsOnAPage() {
    browser.emulate(1280, "dark");
    browser.open(shop.url("/login"));
    assertThat(browser.driver.executeScript("return getComputedStyle(document.body).color"))
        .isEqualTo("rgb(255, 255, 255)");
    browser.emulate(1280, "light");
    browser.driver.manage().deleteAllCookies();

    for (String next : List.of("The form had expired", "Signed in as reader")) {
      browser.type("#username", "reader");
      browser.submit("#password", "password");
      browser.sees("body", next);
    }

    browser.click("button");
    browser.sees("h1", "Bookshop");
  }

  @Test
  void aThousandPoliciesAreFilteredAndThoseThatRefuseComeFirst() {
    try (RunningShop large =
        new RunningShop(
            IntStream.range(0, 1000)
                .mapToObj(index -> "slidegate.policies.p" + index + ".limit=1/1m")
                .toArray(String[]::new))) {
      IntStream.range(0, 2).forEach(call -> large.limiter("p987").tryAcquire("k"));
      open(large.url("/actuator/slidegate"), "api");

      browser.sees("#policies a", "p987", "1 refused lately");
      assertThat(browser.findAll("#policies a")).hasSize(60);
      browser.type("#filter", "p555");
      browser.click("nav a[title=p555]");
      browser.sees("#name", "p555");
    }
  }

  @Test
  void aDataDirectoryThatFailsIsShown(@TempDir Path folder) throws IOException {
    Path data = folder.resolve("data");
    try (RunningShop keeping = new RunningShop("slidegate.data-directory=" + data)) {
      open(keeping.url("/actuator/slidegate"), "api");
      browser.seesNo("#disk");

      FileSystemUtils.deleteRecursively(data);

      browser.sees("#disk", "A restart would forget", data.toString());
    }
  }
}
