package dev.slidegate.sample.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.Permit;
import dev.slidegate.WindowRegistry;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.interactions.Actions;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What an operator or support staff do with the page, on each web stack, with CSRF protection. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DashboardLaws {
  private static final String SECRET = "a-long-secret-key-1234";
  private static final String LONG_NAME =
      "a-policy-with-a-name-far-too-long-for-one-line-of-a-narrow-screen";

  private final BareApplication.Gate gate = new BareApplication.Gate();
  private final Class<?> stack;
  private final String side;
  private final List<String> properties;
  private Browser browser;
  private RunningShop app;

  /** The side is {@code server} or {@code management}, whichever has the actuator. */
  DashboardLaws(Class<?> stack, String side, String... properties) {
    this.stack = stack;
    this.side = side;
    this.properties = List.of(properties);
  }

  @BeforeAll
  void start() {
    browser = new Browser(getClass().getSimpleName());
    app = run("0");
  }

  private RunningShop run(String port) {
    String portProperty =
        (side.equals("server") ? "server.port=" : "management.server.port=") + port;
    return new RunningShop(
        List.of(stack),
        List.of(gate),
        Stream.concat(Stream.of("spring.config.name=dashboard", portProperty), properties.stream())
            .toArray(String[]::new));
  }

  @AfterEach
  void forget() {
    gate.thaw();
    app.bean(WindowRegistry.class).resetAll();
    app.bean(ManualTimeSource.class).advance(Duration.ofHours(1));
  }

  @AfterAll
  void stop() {
    if (browser != null) {
      browser.close();
      app.close();
    }
  }

  private String dashboard() {
    return "http://" + app.address(side) + "/actuator/slidegate";
  }

  private void open(String policy) {
    browser.open(dashboard() + "#" + policy);
    browser.sees("#name", policy);
  }

  private long admitted(int calls, String policy, String key) {
    return IntStream.range(0, calls)
        .filter(call -> app.limiter(policy).tryAcquire(key).allowed())
        .count();
  }

  private void restore() {
    browser.click("#changes button");
    browser.seesNo("#changes li");
  }

  private void inspect(String key) {
    browser.submit("#key", key);
    browser.sees("#reading-source", "Its limit is");
  }

  private void resetEverything() {
    browser.click("#reset");
    browser.click("#confirm");
  }

  @Test
  void aMaskedKeyIsFreedByItsLabelOrFromTheListAndAWrongKeyIsNoSuccess() {
    assertThat(admitted(4, "search", SECRET)).isEqualTo(3);
    open("search");

    inspect(SECRET.toUpperCase(Locale.ROOT));
    browser.find("#reset").click();
    browser.sees("#key-answer", "Nothing was counted for this key");
    assertThat(admitted(1, "search", SECRET)).isZero();

    inspect(browser.find("#most-refused .key").getText());
    resetEverything();
    browser.sees("#key-answer", "Reset key \"***1234");
    assertThat(admitted(4, "search", SECRET)).isEqualTo(3);

    browser.find("#most-refused .action").click();
    browser.sees("#list-answer", "Reset the window 1m of key \"***1234");
    assertThat(admitted(4, "search", SECRET)).isEqualTo(3);
  }

  @Test
  void aReadingMovesAndResetActsOnTheKeyThatIsShown() {
    open("api");
    browser.submit("#key", "203.0.113.1");
    browser.sees("#reading-text", "Never seen");
    assertThat(admitted(3, "api", "203.0.113.1") + admitted(3, "api", "203.0.113.2")).isEqualTo(6);
    browser.sees("#reading-text", "0 remaining");

    browser.type("#key", "203.0.113.2");
    assertThat(browser.find("#reading").isDisplayed()).isFalse();
    inspect("203.0.113.2");
    resetEverything();

    browser.sees("#key-answer", "Reset key \"203.0.113.2\"");
    assertThat(admitted(1, "api", "203.0.113.1")).isZero();
    assertThat(admitted(1, "api", "203.0.113.2")).isEqualTo(1);
  }

  @Test
  void theAddressNamesThePolicy() {
    browser.open(dashboard() + "/");
    browser.sees("#summary", " by ");
    String first = browser.find("#name").getText();
    assertThat(browser.driver.getCurrentUrl()).isEqualTo(dashboard() + "#" + first);

    browser.find("nav a[title=trial]").click();
    browser.driver.navigate().refresh();
    browser.sees("#name", "trial");
    browser.driver.navigate().back();
    browser.sees("#name", first);

    browser.driver.get(dashboard() + "#no%such");
    browser.sees("#notice", "There is no policy \"no%such\"");
    assertThat(browser.find("main").isDisplayed()).isFalse();
  }

  @Test
  void aWriteWorksAfterARestartWhichLeavesNoOldMessage() {
    assertThat(admitted(1, "api", "203.0.113.1")).isEqualTo(1);
    open("api");
    browser.submit("#new-limit", "4/1m");
    browser.sees("#change-answer", "to 4/1m");

    String port = app.address(side).replaceFirst(".*:", "");
    app.close();
    browser.sees("#connection", "offline");

    app = run(port);
    browser.sees("#connection", "live");

    assertThat(browser.find("#change-answer").getText()).isEmpty();
    browser.submit("#new-limit", "5/1m");
    browser.sees("#change-answer", "from 3/1m (enforce) to 5/1m");

    restore();
  }

  @Test
  void aFrozenApplicationIsStaleWithinThreeSeconds() {
    open("api");
    gate.freeze();
    browser.eventually(() -> assertThat(gate.held).hasPositiveValue());

    // The last answer is a second old. A page's timers fire in order, however busy the machine is.
    Object state =
        browser.driver.executeAsyncScript(
            "setTimeout(() => arguments[0](document.getElementById('connection').textContent), 2000)");

    assertThat(state).isIn("stale", "offline");
    gate.thaw();
    browser.sees("#connection", "live");
  }

  @Test
  void aLiveChangeIsMarkedMeasuredAndRestored() {
    assertThat(admitted(3, "api", "203.0.113.1")).isEqualTo(3);
    open("api");
    browser.sees("#max", "100%");

    browser.submit("#new-limit", "30/1m");

    browser.sees("#changes", "limit 30/1m for this instance, in place of 3/1m");
    browser.sees("nav a[title=api]", "changed live");
    browser.sees("#max", "10%");
    restore();
    browser.seesNo("nav a[title=api] .mark");
    assertThat(admitted(1, "api", "203.0.113.1")).isZero();
  }

  @Test
  void aNewWindowIsAnnouncedBeforeItFreesAnyone() {
    assertThat(admitted(3, "api", "203.0.113.1")).isEqualTo(3);
    open("api");

    browser.submit("#new-limit", "3 per 2 minutes");
    browser.sees("#question", "The window 2m is new and starts empty");
    assertThat(admitted(1, "api", "203.0.113.1")).isZero();
    browser.find("#confirm").click();

    browser.sees("#change-answer", "to 3/2m");
    assertThat(admitted(1, "api", "203.0.113.1")).isEqualTo(1);
    browser.click("#changes button");
    browser.sees("#question", "The window 1m comes back");
    browser.click("#confirm");
    browser.sees("#undo-answer", "to 3/1m");
    assertThat(admitted(1, "api", "203.0.113.1")).isZero();
  }

  @Test
  void changesInQuickSuccessionAllArriveAndADoubleClickIsOne() {
    open("api");
    int before = gate.posts.get();

    gate.freeze();
    for (String mode : List.of("off", "enforce")) {
      browser.choose("#new-mode", mode);
      new Actions(browser.driver).doubleClick(browser.find("#apply")).perform();
    }
    gate.thaw();

    browser.sees("#change-answer", "from 3/1m (off) to 3/1m (enforce)");
    assertThat(gate.posts).hasValue(before + 2);
    restore();
  }

  @Test
  void aShadowPolicyOnlyWouldRefuse() {
    open("trial");
    browser.submit("#key", "203.0.113.1");

    browser.eventually(
        () -> {
          assertThat(admitted(5, "trial", "203.0.113.1")).isEqualTo(5);
          assertThat(browser.find("nav a[title=trial]").getText()).contains("would refuse");
        });

    browser.sees("#reading-text", "would refuse");
    assertThat(browser.find("main").getText())
        .contains("Would refuse")
        .doesNotContainIgnoringCase("refused");
  }

  @Test
  void aKeyShowsItsUsageAndIsOverriddenAndPaused() {
    String note = "<img src=x> ticket 42";
    open("tenants");
    try (Permit call = app.limiter("tenants").reserve("acme", 4)) {
      assertThat(call.decision().allowed()).isTrue();
      browser.submit("#key", "acme");
      browser.sees("#rates", "1 of 2 in flight");
      browser.sees("#in-flight", "1");
      assertThat(browser.find("#rates").getText()).contains("4 of 10,", "month", "4 of 100,");
    }

    browser.type("#note", note);
    browser.type("#override-end", "2h");
    browser.submit("#override-limit", "50/1m");
    browser.sees("#reading-source", "50/1m, 100/month, 2 concurrent: with an override");
    browser.sees("#overrides", "acme", "50/1m", "until ", note);
    browser.submit("#pause-end", "10m");
    browser.sees("#reading-text", "Closed until");
    browser.sees("#closed", "acme", "paused", "until ");
    assertThat(admitted(1, "tenants", "acme")).isZero();
    assertThat(browser.findAll("main img")).isEmpty();

    browser.find("#resume").click();
    browser.sees("#reading-text", "remaining");
    browser.eventually(() -> assertThat(browser.find("#closed-keys").isDisplayed()).isFalse());
    browser.find("#overrides .action").click();
    browser.sees("#reading-source", "10/1m, 100/month, 2 concurrent: the policy's");
    browser.submit("#key", "globex");
    browser.sees("#reading-source", "70/1m: its own plan");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aResetIsLoggedWithItsNote(CapturedOutput log) {
    open("api");
    browser.submit("#key", "203.0.113.1");
    browser.sees("#reading-text", "Never seen");
    browser.type("#note", "ticket #42 & more");
    browser.find("#reset").click();

    browser.eventually(
        () ->
            assertThat(log)
                .contains("Reset key \"203.0.113.1\" of policy api, note: \"ticket #42 & more\""));
  }

  @Test
  void aBanIsListedAndLifted() {
    assertThat(admitted(3, "guarded", "203.0.113.9")).isEqualTo(1);
    open("guarded");
    browser.sees("#closed", "banned");

    browser.find("#closed .action").click();

    browser.sees("#list-answer", "Resumed key \"203.0.113.9\"");
    assertThat(app.limiter("guarded").usage("203.0.113.9").closedUntil()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"light", "dark"})
  void aPhoneShowsEverythingReadably(String scheme) {
    assertThat(admitted(11, "tenants", "x".repeat(120))).isEqualTo(10);
    app.limiter("tenants").override("acme", "50/1m", Duration.ofHours(2));
    app.limiter("tenants").pause("acme", Duration.ofHours(1));
    browser.emulate(390, scheme);
    try {
      for (String policy : List.of(LONG_NAME, "trial", "tenants")) {
        open(policy);
        browser.submit("#key", "acme");
        browser.sees("#reading-source", "Its limit is");

        assertThat(
                browser.driver.executeScript(
                    """
                    return [...document.querySelectorAll('html, #policies, nav span, h2, .card, .keys, .key')]
                      .filter(node => node.scrollWidth > node.clientWidth && node.clientWidth).map(node => node.outerHTML.slice(0, 80))
                    """))
            .isEqualTo(List.of());
        assertThat(
                browser.driver.executeScript(contentOf(new File("src/test/resources/contrast.js"))))
            .isEqualTo(List.of());
      }
      assertThat(browser.driver.executeScript("return innerWidth")).isEqualTo(390L);
      assertThat(browser.find("nav a[title=api] .route").getDomProperty("innerText"))
          .isEqualTo("/api/**");
      browser.keepPicture("phone-" + scheme);
    } finally {
      browser.emulate(1280, "light");
    }
  }
}
