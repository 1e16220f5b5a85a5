package dev.slidegate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.TimeSource;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.config.Settings;
import dev.slidegate.support.App;
import dev.slidegate.support.Rig;
import dev.slidegate.support.Warnings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;
import org.springframework.util.FileSystemUtils;

class DataDirectoriesTest {
  private static final String MONTHLY = "slidegate.policies.api.limit=5/month";
  private static final String CLOUD = "spring.main.cloud-platform=kubernetes";

  private final String name = "test-" + UUID.randomUUID();
  private final Path byDefault = Path.of(".slidegate", name);

  @Configuration(proxyBeanMethods = false)
  @ImportAutoConfiguration(SlidegateAutoConfiguration.class)
  static class Application {}

  @AfterEach
  void cleanUp() throws IOException {
    FileSystemUtils.deleteRecursively(byDefault);
    var unused = byDefault.getParent().toFile().delete();
  }

  private SpringApplicationBuilder application(String... properties) {
    return new SpringApplicationBuilder(Application.class)
        .web(WebApplicationType.NONE)
        .registerShutdownHook(false)
        .properties(
            "spring.main.banner-mode=off",
            "spring.application.name=" + name,
            "spring.main.cloud-platform=none")
        .properties(properties);
  }

  /** How many of three calls pass in one run. */
  private static long admitted(SpringApplicationBuilder application) {
    try (ConfigurableApplicationContext context = application.run()) {
      return Rig.admitted(context.getBean(WindowRegistry.class).limiter("api"), 3);
    }
  }

  @Test
  void aMonthLastsWithNoSetUp() {
    try (Warnings log = new Warnings()) {
      assertThat(admitted(application(MONTHLY))).isEqualTo(3);
      assertThat(admitted(application(MONTHLY))).isEqualTo(2);
      assertThat(log.toString()).doesNotContain("restart");
    }
    assertThat(byDefault).isDirectory();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "slidegate.data-directory=none",
        "slidegate.enabled=false",
        "slidegate.policies.api.limit=5/1h"
      })
  void noDiskIsTouchedWithoutNeed(String property) {
    assertThat(admitted(application(MONTHLY, property))).isEqualTo(3);
    assertThat(byDefault).doesNotExist();
    assertThat(Path.of("none")).doesNotExist();
  }

  @Test
  void nothingIsKeptBesideATimeSource() {
    admitted(
        application(MONTHLY, CLOUD)
            .initializers(
                (GenericApplicationContext context) ->
                    context.registerBean(TimeSource.class, () -> new ManualTimeSource())));

    assertThat(byDefault).doesNotExist();
  }

  @ContextConfiguration(classes = Application.class)
  @TestPropertySource(properties = {MONTHLY, CLOUD})
  static class UsersOwn {}

  @Test
  void nothingIsKeptUnderSpringsTestFrameworkUnlessThatIsAskedFor(@TempDir Path path) {
    try (ConfigurableApplicationContext context =
        (ConfigurableApplicationContext)
            new TestContextManager(UsersOwn.class).getTestContext().getApplicationContext()) {
      assertThat(context.getBean(Registry.class).catalogue().directory().isNone()).isTrue();
    }
    ApplicationContextRunner runner =
        new ApplicationContextRunner()
            .withUserConfiguration(Application.class)
            .withPropertyValues(MONTHLY, "spring.application.name=" + name);
    runner.run(context -> assertThat(context).hasNotFailed());
    assertThat(byDefault).doesNotExist();

    runner
        .withPropertyValues("slidegate.data-directory=" + path)
        .run(context -> assertThat(path).isNotEmptyDirectory());
  }

  @ParameterizedTest
  @ValueSource(strings = {MONTHLY, "slidegate.policies.api.tiers.pro=9 per calendar day"})
  void onACloudPlatformACalendarRateNeedsThePropertySet(String rate, @TempDir Path volume) {
    String[] policy = {
      "slidegate.policies.api.limit=5/1d",
      "slidegate.policies.api.tier='free'",
      "slidegate.policies.api.tiers.free=5/1d",
      rate,
      CLOUD
    };
    assertThatThrownBy(() -> admitted(application(policy)))
        .rootCause()
        .hasMessageContainingAll("Policy api", "kubernetes", "store: redis", "volume", "none");

    assertThat(admitted(application(policy).properties("slidegate.data-directory=none")))
        .isEqualTo(3);
    assertThat(admitted(application(policy).properties("slidegate.data-directory=" + volume)))
        .isEqualTo(3);
    assertThat(admitted(application(policy).properties("slidegate.data-directory=" + volume)))
        .isEqualTo(2);
  }

  @Test
  void onACloudPlatformOtherRatesStartAndSayThatTheyDoNotLast() {
    try (Warnings log = new Warnings()) {
      assertThat(admitted(application("slidegate.policies.api.limit=5/1d", CLOUD))).isEqualTo(3);
      assertThat(log.toString()).containsOnlyOnce("A restart will forget");
    }
    assertThat(byDefault).doesNotExist();
  }

  @Test
  void aStartThatFailsLetsGoOfTheDirectory() {
    admitted(application(MONTHLY));
    assertThatThrownBy(
            () ->
                admitted(
                    application(
                        MONTHLY,
                        "slidegate.policies.other.limit=1/1s",
                        "slidegate.policies.other.store=redis")))
        .hasStackTraceContaining("no Redis");

    assertThat(admitted(application(MONTHLY))).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "a\0b"})
  void whatIsNoPathIsRefused(String text) {
    assertThatThrownBy(
            () ->
                Settings.read(new MockEnvironment().withProperty("slidegate.data-directory", text)))
        .hasMessageContainingAll("slidegate.data-directory", "none");
  }

  @ParameterizedTest
  @CsvSource({"'', application", "shop-api, shop-api", "../a/b, %2E.%2Fa%2Fb"})
  void anyNameIsOneFolder(String application, String folder) {
    assertThat(
            DataDirectories.folderName(
                new MockEnvironment().withProperty("spring.application.name", application)))
        .isEqualTo(folder);
  }

  @Test
  void anOverridesAnswerSaysHowLongItHolds(@TempDir Path path) throws IOException {
    Map<Path, String> answers =
        Map.of(
            path.resolve("data"),
            "also after a restart",
            Files.createFile(path.resolve("file")),
            "until it restarts");
    answers.forEach(
        (directory, answer) -> {
          try (App app =
              new App(
                  "slidegate.policies.api.limit=5/1m\nmanagement.endpoints.web.exposure.include=slidegate\nmanagement.endpoint.slidegate.access=unrestricted\nslidegate.data-directory="
                      + directory)) {
            assertThat(
                    app.send(
                            "POST",
                            "/actuator/slidegate/api",
                            "{\"key\": \"acme\", \"limit\": \"9/1m\"}",
                            "Content-Type",
                            "application/json")
                        .body())
                .contains(answer);
          }
        });
  }
}
