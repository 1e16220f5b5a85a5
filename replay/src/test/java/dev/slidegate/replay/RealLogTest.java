package dev.slidegate.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A production log, against figures that a brute-force script has computed. */
class RealLogTest {
  private static final Path LOG = Path.of("../../shared/data/access.log");

  private String log;

  @BeforeEach
  void read() throws IOException {
    assumeTrue(Files.exists(LOG), LOG + " is absent");
    log = Files.readString(LOG);
  }

  @Test
  void givesTheBruteForceFigures() {
    assertFigures(log);
  }

  @Test
  void soDoesACopyFromWindowsWithBlankLinesAndOtherScripts() {
    assertFigures("\uFEFF" + log.replace("\n", "\r\n \r\n").replace("/erddap/", "/книги/書籍/"));
  }

  @Test
  void theLocaleAndTheZoneChangeNothing() {
    String report = Run.of(log, "--limit", "10/60s").out();
    Locale locale = Locale.getDefault();
    TimeZone zone = TimeZone.getDefault();
    try {
      TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
      for (String other : List.of("tr-TR", "ar-EG")) {
        Locale.setDefault(Locale.forLanguageTag(other));
        assertThat(Run.of(log, "--limit", "10/60s").out()).isEqualTo(report).contains("4,023");
      }
    } finally {
      Locale.setDefault(locale);
      TimeZone.setDefault(zone);
    }
  }

  @Test
  void aConfiguredFixedWindowGivesItsOwnFigures(@TempDir Path folder) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("application.yml"),
            """
            slidegate.policies:
              minute: {paths: /**, key: ip, limit: 10/60s, algorithm: fixed-window, mode: shadow}
              burst: {paths: /**, key: ip, limit: 5/10s, algorithm: fixed-window, mode: shadow}
            """);
    // The figures count every line, also those that a server answers before any filter.
    Run run =
        Run.of(
            log.replaceAll("(?m)^([^\"]*)\"[^\"]*\"", "$1\"GET / HTTP/1.1\""),
            "--config",
            config,
            "--json");

    assertThat(run.refused("minute")).isEqualTo(3655);
    assertThat(run.refused("burst")).isEqualTo(1507);
  }

  private static void assertFigures(String log) {
    Run run = Run.of(log, "--key", "ip", "--limit", "10/60s", "--limit", "5/10s", "--json");

    assertThat(run.refused("10/60s")).isEqualTo(4023);
    assertThat(run.refused("5/10s")).isEqualTo(1925);
    assertThat(run.json().get("lines").asLong()).isEqualTo(10_479);
    assertThat(run.json().get("skipped").asLong()).isZero();
    assertThat(run.json().get("policies").get("5/10s").get("keys").asLong()).isEqualTo(917);
  }
}
