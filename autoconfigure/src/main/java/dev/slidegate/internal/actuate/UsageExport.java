package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.fleet.Accounts;
import dev.slidegate.internal.fleet.Ledger;
import dev.slidegate.internal.text.SettingException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.regex.Pattern;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.InputStreamResource;
import org.springframework.util.MimeType;

/** A policy's usage by key and day as CSV or JSON, read from the store as the client takes it. */
enum UsageExport {
  CSV("text/csv;charset=UTF-8", "key,date,used,from_credits,overage\r\n", "", "") {
    @Override
    String line(String key, Ledger.Used day) {
      return String.join(
              ",",
              SpreadsheetText.cell(key),
              day.date().toString(),
              Long.toString(day.used()),
              Long.toString(day.fromCredits()),
              Long.toString(day.overage()))
          + "\r\n";
    }
  },
  JSON("application/json", "{\"items\":[", ",\n", "]}") {
    @Override
    String line(String key, Ledger.Used day) {
      return "{\"key\":\""
          + escaped(key)
          + "\",\"date\":\""
          + day.date()
          + "\",\"used\":"
          + day.used()
          + ",\"fromCredits\":"
          + day.fromCredits()
          + ",\"overage\":"
          + day.overage()
          + "}";
    }
  };

  private static final String CUT_SHORT =
      "This export is incomplete, because its store stopped answering.";
  private static final Pattern ESCAPED = Pattern.compile("[\"\\\\\\p{Cc}]");
  private static final int CHUNK_CHARS = 16 * 1024;

  private final String type;
  private final String start;
  private final String between;
  private final String end;

  UsageExport(String type, String start, String between, String end) {
    this.type = type;
    this.start = start;
    this.between = between;
    this.end = end;
  }

  abstract String line(String key, Ledger.Used day);

  /** Whatever can be wrong with the request is thrown before any of the answer is sent. */
  WebEndpointResponse<Object> answer(
      Limiter limiter, @Nullable NamedKey key, @Nullable String from, @Nullable String to) {
    LocalDate first = Fields.date("from", from);
    LocalDate last = Fields.date("to", to);
    if (last.isBefore(first)) {
      throw new SettingException("is before from, " + first, "Swap them.").at("to", last);
    }
    Accounts accounts = KeyAccounts.withHistory(limiter.policy());
    String name = key == null ? null : key.text();
    return new WebEndpointResponse<>(
        new InputStreamResource(
            text(
                StoreFailure.reading(
                    "The usage", () -> accounts.days(name, first, last).iterator()))),
        MimeType.valueOf(type));
  }

  /**
   * A failure on the way breaks the connection. The text says so first, in case an exception
   * handler of the application ends the answer as if all were well.
   */
  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
  InputStream text(Iterator<Ledger.Day> days) {
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          private boolean started;
          private boolean ended;
          private boolean failed;
          private String separator = "";

          @Override
          public boolean hasMoreElements() {
            return !ended;
          }

          @Override
          public InputStream nextElement() {
            if (failed) {
              // With a cause such as "Connection reset", Spring would take it for a client that
              // left.
              throw new StoreFailure(CUT_SHORT);
            }
            StringBuilder chunk = new StringBuilder(started ? "" : start);
            started = true;
            try {
              while (chunk.length() < CHUNK_CHARS && days.hasNext()) {
                Ledger.Day day = days.next();
                chunk.append(separator).append(line(day.key(), day.usage()));
                separator = between;
              }
              ended = !days.hasNext();
              chunk.append(ended ? end : "");
            } catch (RuntimeException e) {
              LogFactory.getLog(UsageExport.class).warn(CUT_SHORT, e);
              failed = true;
              chunk.append(CUT_SHORT);
            }
            return new ByteArrayInputStream(chunk.toString().getBytes(StandardCharsets.UTF_8));
          }
        }) {
      /** The inherited one would read all that is left. */
      @Override
      public void close() {}
    };
  }

  private static String escaped(String text) {
    return ESCAPED
        .matcher(text)
        .replaceAll(match -> "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0)));
  }
}
