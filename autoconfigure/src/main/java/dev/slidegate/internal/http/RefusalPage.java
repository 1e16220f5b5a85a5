package dev.slidegate.internal.http;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.util.HtmlUtils;

/** A refusal as a person in a browser gets it. */
public final class RefusalPage {
  public static final String CONTENT_TYPE = "text/html;charset=UTF-8";

  private static final String PLAIN =
      """
      <!DOCTYPE html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta name="color-scheme" content="light dark">
      <title>%1$s</title>
      <h1>%1$s</h1>
      <p>%2$s</p>
      </html>
      """;

  private RefusalPage() {}

  /** Many HTTP libraries accept text/html by default. Only a browser also names XHTML. */
  public static boolean isWanted(@Nullable String accept) {
    return accept != null
        && accept.contains("text/html")
        && accept.contains("application/xhtml+xml");
  }

  /** For the application's template: what Boot gives an error page, the wait and the policies. */
  public static Map<String, Object> model(Refusal refusal, String path) {
    return Map.of(
        "timestamp", Date.from(Instant.now()),
        "status", refusal.status(),
        "error", title(refusal),
        "message", refusal.text(),
        "path", path,
        "retryAfter", Duration.ofSeconds(refusal.retryAfterSeconds()),
        "policies", refusal.policies());
  }

  /** The page for an application that has none. */
  public static byte[] plain(Refusal refusal) {
    long seconds = refusal.retryAfterSeconds();
    String text =
        refusal.text() + (seconds == 0 ? "" : " Please try again in " + inWords(seconds) + ".");
    return PLAIN
        .formatted(title(refusal), HtmlUtils.htmlEscape(text, "UTF-8"))
        .getBytes(StandardCharsets.UTF_8);
  }

  private static String title(Refusal refusal) {
    HttpStatus status = HttpStatus.resolve(refusal.status());
    return (status != null ? status : HttpStatus.TOO_MANY_REQUESTS).getReasonPhrase();
  }

  /** Rounded up, in the largest unit of which there are at least two. */
  static String inWords(long seconds) {
    for (TimeUnit unit : List.of(TimeUnit.DAYS, TimeUnit.HOURS, TimeUnit.MINUTES)) {
      long length = unit.toSeconds(1);
      if (seconds >= 2 * length) {
        return (seconds + length - 1) / length + " " + unit.name().toLowerCase(Locale.ROOT);
      }
    }
    return seconds == 1 ? "1 second" : seconds + " seconds";
  }
}
