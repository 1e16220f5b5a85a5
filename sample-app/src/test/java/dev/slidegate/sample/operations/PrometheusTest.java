package dev.slidegate.sample.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files in monitoring/, against a real Prometheus that scrapes the sample. */
class PrometheusTest {
  private static final Path MONITORING = Path.of("..", "monitoring").toAbsolutePath().normalize();
  private static final Pattern LISTENING =
      Pattern.compile("Listening on.* address=(127\\.0\\.0\\.1:\\d+)");
  private static final Pattern LABEL_VALUES = Pattern.compile("label_values\\((.*), (\\w+)\\)");
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  @TempDir Path folder;

  @Test
  void everyAlertPassesItsPromtoolTest() throws Exception {
    Path promtool = Programs.require("PrometheusTest", "promtool");
    Path tests = MONITORING.resolve("alerts.test.yml");

    Process run = start(promtool.toString(), "test", "rules", tests.toString());

    assertThat(run.waitFor()).as(this::output).isZero();
    assertThat(Files.readString(tests)).contains(inAlerts("alert: (\\w+)"));
  }

  @Test
  void everyQueryOfTheDashboardAndTheAlertsFindsData() throws Exception {
    Path program = Programs.require("PrometheusTest", "prometheus");
    try (RunningShop shop = new RunningShop()) {
      assertThat(RunningShop.send("POST", shop.url("/traffic")).statusCode()).isEqualTo(303);
      Process prometheus = startScraping(program, shop);
      try {
        Matcher listening =
            await().atMost(PATIENCE).until(() -> LISTENING.matcher(output()), Matcher::find);
        String address = listening.group(1);
        awaitData(address, "rate(slidegate_admissions_total[1m]) > 0");
        awaitData(address, "rate(slidegate_rejections_total[1m]) > 0");

        assertThat(dashboardQueries())
            .hasSizeGreaterThan(10)
            .allSatisfy(query -> assertThat(results(address, query)).isNotEmpty());
        assertThat(inAlerts("(slidegate_\\w+(\\{.*?})?)"))
            .allSatisfy(series -> assertThat(results(address, series)).isNotEmpty());
      } finally {
        prometheus.destroyForcibly().waitFor();
      }
    }
  }

  private Process startScraping(Path prometheus, RunningShop shop) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("prometheus.yml"),
            """
            scrape_configs:
              - job_name: bookshop
                scrape_interval: 1s
                metrics_path: /actuator/prometheus
                static_configs:
                  - targets: ['%s']
            """
                .formatted(shop.address("server")));
    return start(
        prometheus.toString(),
        "--config.file=" + config,
        "--storage.tsdb.path=" + folder.resolve("data"),
        "--web.listen-address=127.0.0.1:0");
  }

  private Process start(String... command) throws IOException {
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("output").toFile())
        .start();
  }

  private String output() {
    return contentOf(folder.resolve("output").toFile());
  }

  private static void awaitData(String address, String query) {
    await(query)
        .atMost(PATIENCE)
        .ignoreExceptions()
        .until(() -> !results(address, query).isEmpty());
  }

  private static List<Object> results(String address, String query) {
    String url =
        "http://"
            + address
            + "/api/v1/query?query="
            + URLEncoder.encode(query, StandardCharsets.UTF_8);
    return JsonPath.read(RunningShop.send("GET", url).body(), "$.data.result");
  }

  /**
   * The panels' queries, filled in as Grafana would, and the series that have a variable's label.
   */
  private static List<String> dashboardQueries() throws IOException {
    String json = Files.readString(MONITORING.resolve("grafana-dashboard.json"));
    List<String> panels = JsonPath.read(json, "$..expr");
    List<String> variables = JsonPath.read(json, "$.templating.list[?(@.type == 'query')].query");
    return Stream.concat(panels.stream(), variables.stream())
        .map(query -> LABEL_VALUES.matcher(query).replaceAll("$1 unless on ($2) vector(0)"))
        .map(
            query ->
                query
                    .replace("$job", "bookshop")
                    .replace("$policy", ".*")
                    .replace("$__rate_interval", "1m"))
        .toList();
  }

  private static List<String> inAlerts(String pattern) throws IOException {
    List<String> found =
        Pattern.compile(pattern)
            .matcher(Files.readString(MONITORING.resolve("alerts.yml")))
            .results()
            .map(match -> match.group(1))
            .toList();
    assertThat(found).isNotEmpty();
    return found;
  }
}
