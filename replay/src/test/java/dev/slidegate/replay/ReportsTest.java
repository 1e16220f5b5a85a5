package dev.slidegate.replay;

import static dev.slidegate.replay.Run.line;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What the command prints and writes. */
class ReportsTest {
  @TempDir Path folder;

  /** For each of 1,000 keys, the seconds of its requests. A few keys make many. */
  private static List<int[]> traffic() {
    Random random = new Random(3);
    return IntStream.range(0, 1000)
        .mapToObj(
            key ->
                random
                    .ints(1 + random.nextInt(key % 40 == 0 ? 400 : 12), 0, key % 3 == 0 ? 90 : 9000)
                    .sorted()
                    .toArray())
        .toList();
  }

  private static String log(List<int[]> traffic) {
    Map<Integer, String> bySecond = new TreeMap<>();
    for (int key = 0; key < traffic.size(); key++) {
      for (int second : traffic.get(key)) {
        bySecond.merge(second, line("client" + key, second), String::concat);
      }
    }
    return String.join("", bySecond.values());
  }

  @Test
  void peaksAreThoseOfEverySpanTriedInTurn() {
    List<int[]> traffic = traffic();
    JsonNode peaks = Run.of(log(traffic), "--json").json().get("peaks");

    Map.of("1s", 1, "1m", 60, "1h", 3600)
        .forEach(
            (name, span) -> {
              long[] expected =
                  traffic.stream()
                      .mapToLong(
                          seconds ->
                              IntStream.of(seconds)
                                  .mapToLong(
                                      from ->
                                          IntStream.of(seconds)
                                              .filter(each -> each >= from && each < from + span)
                                              .count())
                                  .max()
                                  .orElseThrow())
                      .sorted()
                      .toArray();
              assertThat(
                      Stream.of("median", "p99", "max")
                          .map(figure -> peaks.get(name).get(figure).asLong()))
                  .as(name)
                  .containsExactly(expected[499], expected[989], expected[999]);
            });
  }

  @Test
  void theSuggestedYamlRunsAndStopsWhomItSays() throws IOException {
    String log = log(traffic());
    String report = Run.of(log).out();
    Path config =
        Files.writeString(
            folder.resolve("application.yml"),
            report.substring(report.indexOf("slidegate:"), report.indexOf("The log's times")));

    Run run = Run.of(log, "--config", config, "--json");

    int stopped = run.json().get("policies").get("p99").get("keysRefused").asInt();
    assertThat(stopped).isBetween(5, 10);
    assertThat(report).contains("Leaves 99% of keys alone, and stops " + stopped + " keys");
    assertThat(run.mostRefused("p999"))
        .singleElement()
        .satisfies(
            key -> assertThat(report.substring(report.indexOf("99.9%"))).contains(key + ", with"));
  }

  @Test
  void theBusiestRouteSurvivesAFloodOfPaths() {
    String log =
        IntStream.range(0, 30_000)
            .mapToObj(
                i -> line("a", i / 10, i % 10 == 0 ? "GET /books/" + i : "GET /scan" + i, 200))
            .collect(Collectors.joining());

    assertThat(Run.of(log).out())
        .containsPattern("GET /books/\\{id} +3,000 +1 +1 / 1 / 1 +60 / 60 / 60")
        .contains("very many routes");
  }

  @Test
  void thePageStandsAloneAndTextFromTheLogStaysText() throws IOException {
    Path page = folder.resolve("report.html");
    String log =
        line("<b>bold</b>", 0, "GET /<script>{{notes}}\u001b[2J", 200).repeat(3) + "<img src=x>\n";

    Run run = Run.of(log, "--limit", "2/1m", "--html", page);

    assertThat(run.out()).contains("/<script>{{notes}}?[2J");
    assertThat(Files.readString(page))
        .contains("&lt;b&gt;bold", "&lt;script&gt;{{notes}}", "limit 2", "3 requests, 1 refused")
        .doesNotContain("<b>", "<script", "<img", "<link", "href", "url(");
  }

  @Test
  void thePageNamesAnUnreadableLineButLeavesOutItsText() throws IOException {
    Path page = folder.resolve("report.html");

    Run run = Run.of(line("a", 0, "GET /", 200) + "GET /?token=sesame\n", "--html", page);

    assertThat(run.out()).contains("line 2:", "sesame");
    assertThat(Files.readString(page)).contains("line 2:").doesNotContain("sesame");
  }

  @Test
  void thePageNeverReplacesTheLog() throws IOException {
    Path log = Files.writeString(folder.resolve("access.log"), line("a", 0));

    assertThat(Run.of("", log, "--html", log).error()).contains("would overwrite");
    assertThat(log).hasContent(line("a", 0));
  }

  @Test
  void onlyATerminalGetsAProgressLine() {
    byte[] log = line("a", 0).getBytes(UTF_8);

    assertThat(Run.of(log, true, "-").err())
        .startsWith("\r1 line, up to 2026-03-02 10:00:00")
        .endsWith(" \r");
    assertThat(Run.of(log, false, "-").err()).isEmpty();
    assertThat(Run.of(log, true).error()).contains("Name a log");
  }

  @Test
  void theManualHasEveryOption() throws IOException {
    assertThat(Files.readString(Path.of("../docs/replay.md")))
        .contains(
            Pattern.compile("--[a-z-]+")
                .matcher(Run.of("", "--help").out())
                .results()
                .map(MatchResult::group)
                .toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"README.md", "docs/replay.md"})
  void theManualsCommandsPrintWhatItShows(String page) throws IOException {
    String text = Files.readString(Path.of("..", page));
    StringBuilder printed = new StringBuilder();
    for (MatchResult command :
        Pattern.compile("(?m)^java -jar \\S+slidegate-replay.jar (.*)")
            .matcher(text)
            .results()
            .toList()) {
      Run run =
          Run.of(
              "",
              Stream.of(command.group(1).split(" ", -1))
                  .map(
                      word ->
                          word.endsWith(".html")
                              ? folder.resolve(word)
                              : word.replaceFirst("^replay/", ""))
                  .toArray());
      assertThat(run.exitCode()).as(run.err()).isZero();
      printed.append(run.out());
    }

    assertThat(printed).isNotEmpty();
    Pattern.compile("(?s)```text\n(.*?)```")
        .matcher(text)
        .results()
        .forEach(shown -> assertThat(printed).contains(shown.group(1)));
  }
}
