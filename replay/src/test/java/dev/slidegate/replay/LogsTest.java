package dev.slidegate.replay;

import static dev.slidegate.replay.Run.line;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.replay.engine.Engine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs as servers write them, and as people keep them. */
class LogsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "203.0.113.7 - ann [02/Mar/2026:10:00:00 +0000] \"GET /a?b=c HTTP/1.0\" 200 -",
        "203.0.113.7 - ann [02/Mar/2026:11:00:00 +0100] \"GET /a HTTP/2.0\" 200 5 \"-\" \"An \\\"agent\\\"\"",
        "shop.example:443 203.0.113.7 - ann [02/Mar/2026:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 5 \"-\" \"-\"",
        "203.0.113.7 - ann [02/Mar/2026:10:00:00 +0000] \"GET http://shop.example/a HTTP/1.1\" 200 5 17",
        "203.0.113.7 - ann [2026-03-02T10:00:00Z] \"GET /%61 HTTP/1.1\" 200 5",
        "{\"time\": \"2026-03-02T05:00:00-05:00\", \"ip\": \"203.0.113.7\", \"method\": \"GET\", \"path\": \"/a\", \"user\": \"ann\"}",
        "{\"time_local\": \"02/Mar/2026:10:00:00 +0000\", \"remote_addr\": \"203.0.113.7\", \"request\": \"GET /a HTTP/1.1\", \"status\": \"200\", \"remote_user\": \"ann\"}",
        "{\"timestamp\": 1772445600000, \"ip\": \"203.0.113.7\", \"method\": \" GET \", \"uri\": \"/a\", \"status\": 200.0, \"user\": \"ann\"}"
      })
  void eachFormGivesTheSameRequest(String line) {
    Run run =
        Run.of(line + "\n" + line, "--key", "ip + principal + method + path", "--limit", "1/1s");

    assertThat(run.out()).contains("from 2026-03-02 10:00:00", "1  203.0.113.7|ann|GET|/a\n");
  }

  @Test
  void optionsNameTheFieldsOfJson() {
    String line =
        "{\"ts\": 1772445600.25, \"request\": {\"remote_ip\": \"2001:db8::1\", \"headers\": {\"X-Api-Key\": [\"k1\"]}}}\n";
    Run run =
        Run.of(
            line + line,
            "--field",
            "time=ts",
            "--field",
            "ip=request.remote_ip",
            "--field",
            "header:X-API-Key=request.headers.X-Api-Key",
            "--key",
            "ip + header:X-API-Key",
            "--show-keys",
            "--limit",
            "1/1s",
            "--json");

    assertThat(run.mostRefused("1/1s")).containsExactly("2001:db8::/64|k1");
    assertThat(run.err()).doesNotContain("whole seconds");
    assertThat(Run.of(line).error()).contains("--field time=NAME");
    assertThat(Run.of(line, "--field", "tiem=ts").error()).contains("tiem", "time");
  }

  @Test
  void aForwardingHeaderIsBelievedOnlyFromATrustedProxy() {
    String log =
        (forwarded("10.0.0.1", "1.1.1.1, 203.0.113.7") + forwarded("192.0.2.9", "203.0.113.7"))
            .repeat(2);

    assertThat(
            Run.of(log, "--limit", "1/1s", "--json", "--trusted-proxies", "10.0.0.0/8")
                .mostRefused("1/1s"))
        .containsExactly("192.0.2.9", "203.0.113.7");
    assertThat(Run.of(log, "--limit", "1/1s", "--json").mostRefused("1/1s"))
        .containsExactly("10.0.0.1", "192.0.2.9");
  }

  private static String forwarded(String peer, String header) {
    return line(peer, 0).strip() + " \"-\" \"curl\" \"" + header + "\"\n";
  }

  @Test
  void filesAreMergedByTimeWhateverTheirOrderOrCompression() throws IOException {
    Path today =
        Files.writeString(folder.resolve("access.log"), line("a", 86_400) + line("a", 90_000));
    Path rotated = folder.resolve("access.log.1.gz");
    Files.write(rotated, gzip(line("a", 0)));
    Files.write(rotated, gzip(line("a", 86_399)), StandardOpenOption.APPEND);
    Path empty = Files.createFile(folder.resolve("empty.log"));

    Run run =
        Run.of(gzip(line("a", 30)), false, today, "-", empty, rotated, "--limit", "1/1m", "--json");

    assertThat(run.requests("1/1m")).isEqualTo(5);
    assertThat(run.refused("1/1m")).isEqualTo(2);
  }

  @Test
  void aTornArchiveIsAnErrorAndNotAShorterLog() throws IOException {
    byte[] whole = gzip(line("a", 0).repeat(Engine.SAMPLE_SIZE) + line("a", 600).repeat(20_000));

    assertThat(Run.of(Arrays.copyOf(whole, whole.length - 20), false).error())
        .contains("cannot be read past line");
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @Test
  void linesUpToFiveMinutesOutOfOrderGiveTheFiguresOfASortedLog() {
    record Logged(String line, int writtenAt) {}
    Random random = new Random(1);
    List<Logged> log =
        IntStream.range(0, 6000)
            .mapToObj(
                i ->
                    new Logged(
                        line("10.0.0." + random.nextInt(5), i / 2),
                        i / 2 + 100 * random.nextInt(4)))
            .toList();
    String sorted = log.stream().map(Logged::line).collect(Collectors.joining());
    String untidy =
        log.stream()
            .sorted(Comparator.comparing(Logged::writtenAt))
            .map(Logged::line)
            .collect(Collectors.joining());

    Run run = Run.of(untidy, "--limit", "3/10s", "--json");

    assertThat(run.refused("3/10s")).isPositive();
    assertThat(run.json()).isEqualTo(Run.of(sorted, "--limit", "3/10s", "--json").json());
  }

  @Test
  void aLineThatComesTooLateIsCounted() {
    Run run = Run.of(line("a", 100) + line("a", 1000) + line("a", 0), "--json");

    assertThat(run.json().get("skipped").asLong()).isOne();
    assertThat(run.err()).contains("1 line out of order by more than five minutes");
  }

  @Test
  void oneLineWithAWrongYearCostsNoOtherLine() {
    Run run =
        Run.of(
            line("a", 0) + line("b", 1).replace("2026", "2062") + line("a", 3) + line("a", 2),
            "--limit",
            "1/1m",
            "--json");

    assertThat(run.refused("1/1m")).isEqualTo(2);
  }

  @Test
  void aLineWithAWrongYearDoesNotHoldUpItsFile() throws IOException {
    String rest = line("a", 1000) + line("a", 2000) + line("a", 3000);
    Path other = Files.writeString(folder.resolve("other.log"), rest);

    Run run =
        Run.of(line("a", 0) + line("b", 1).replace("2026", "2062") + rest, "-", other, "--json");

    assertThat(run.json().get("skipped").asLong()).isZero();
  }

  @Test
  void unreadableLinesAreCountedAndTheFirstFewShown() {
    String noise =
        IntStream.range(0, 20).mapToObj(i -> "noise " + i + "!\n").collect(Collectors.joining());
    Run run = Run.of(line("a", 0) + noise + line("a", 1).replace("02/Mar", "31/Feb"), "--json");

    assertThat(run.json().get("lines").asLong()).isEqualTo(22);
    assertThat(run.json().get("skipped").asLong()).isEqualTo(21);
    assertThat(run.err())
        .contains("21 unreadable lines", "line 2:", "noise 4!")
        .doesNotContain("noise 5!");
  }

  @Test
  void noCutOrDamagedLineEndsTheReplay() {
    Random random = new Random(2);
    StringBuilder log = new StringBuilder(line("a", 0));
    String json =
        "{\"time\": 1772445600, \"ip\": \"::1\", \"request\": \"GET /a%41;b/../1 HTTP/1.1\", \"status\": 200}";
    for (int i = 0; i < 5000; i++) {
      StringBuilder line =
          new StringBuilder(i % 4 == 0 ? json : forwarded("10.0.0.1", "::2").strip());
      for (int damage = 0; damage < 3 && !line.isEmpty(); damage++) {
        int at = random.nextInt(line.length());
        line.replace(at, at + random.nextInt(25), "\"\\[] -%/,:?".charAt(random.nextInt(11)) + "");
      }
      log.append(line).append('\n');
    }

    Run run = Run.of(log.toString(), "--key", "ip + path", "--limit", "1/1s", "--json");

    assertThat(run.json().get("lines").asLong()).isEqualTo(5001);
    assertThat(run.requests("1/1s") + run.json().get("skipped").asLong()).isEqualTo(5001);
  }

  @Test
  void aFileWithNoReadableLineShowsTheFormExpected() throws IOException {
    Path errors =
        Files.writeString(folder.resolve("error.log"), "2026/03/02 10:00:00 [error] 7#7: failed\n");

    assertThat(Run.of(line("a", 0), "-", errors).error())
        .contains("error.log has no readable line", "\"GET /api/books HTTP/1.1\" 200");
    assertThat(Run.of("\n").error())
        .contains("The log is empty", "\"GET /api/books HTTP/1.1\" 200");
    assertThat(Run.of("", folder.resolve("absent.log")).error())
        .contains("absent.log cannot be read");
  }
}
