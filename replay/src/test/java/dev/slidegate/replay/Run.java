package dev.slidegate.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One run of the command, and the lines of logs to give it. */
record Run(int exitCode, String out, String err) {
  static final Instant START = Instant.parse("2026-03-02T10:00:00Z");

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("dd/MMM/uuuu:HH:mm:ss Z", Locale.ENGLISH)
          .withZone(ZoneOffset.UTC);

  /** With this log on standard input. */
  static Run of(String log, Object... arguments) {
    return of(log.getBytes(UTF_8), false, arguments);
  }

  static Run of(byte[] log, boolean onTerminal, Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode =
        new ReplayCommand(
                new ByteArrayInputStream(log),
                new PrintWriter(out),
                new PrintWriter(err),
                onTerminal)
            .run(Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    return new Run(exitCode, out.toString(), err.toString());
  }

  static String line(String client, long second) {
    return line(client, second, "GET /api/books", 200);
  }

  static String line(String client, long second, String request, int status) {
    return "%s - - [%s] \"%s HTTP/1.1\" %s 512\n"
        .formatted(client, TIME.format(START.plusSeconds(second)), request, status);
  }

  JsonNode json() {
    assertThat(exitCode).as(err).isZero();
    return JsonMapper.shared().readTree(out);
  }

  long refused(String policy) {
    return json().required("policies").required(policy).required("refused").asLong();
  }

  long requests(String policy) {
    return json().required("policies").required(policy).required("requests").asLong();
  }

  List<String> mostRefused(String policy) {
    return json()
        .required("policies")
        .required(policy)
        .required("mostRefused")
        .valueStream()
        .map(each -> each.required("key").asString())
        .toList();
  }

  /** The message of a run that must have failed. */
  String error() {
    assertThat(exitCode).as(out).isEqualTo(2);
    assertThat(out).isEmpty();
    assertThat(err).doesNotContain("\tat ");
    return err;
  }
}
