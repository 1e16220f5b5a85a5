package dev.slidegate.internal.client;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;

/** How long an answer asks its client to stay away. Its headers may hold anything. */
final class StatedPause {
  private static final Duration UNSTATED = Duration.ofSeconds(1);

  /** Beside 429, these are refusals if they say when to come back. */
  private static final Set<Integer> MAY_REFUSE = Set.of(403, 503, 529);

  private static final Pattern ZERO = Pattern.compile("0+(\\.0+)?");

  /** Such as X-RateLimit-Remaining, or x-ratelimit-remaining-tokens. */
  private static final Pattern REMAINING = Pattern.compile("rate-?limit.*-remaining");

  private static final Pattern ITEM = Pattern.compile("(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|[^,\"]++)++");
  private static final Pattern NAME = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[^;]*");
  private static final Pattern CONCURRENT = Pattern.compile("; *qu=\"?concurrent-requests");

  /** Draft 12 of the RateLimit header renamed r to a, and t to w. */
  private static final Pattern NOTHING_LEFT = Pattern.compile("; *[ra]=0+\\s*(?:;|$)");

  private static final Pattern UNTIL_MORE = Pattern.compile("; *[tw]=(\\d+)\\s*(?:;|$)");

  /** By names in lower case, with the lines of each joined. */
  private final Map<String, String> fields = new HashMap<>();

  /** The answer's own date, since the host's clock may differ from this one. */
  private final Instant sent;

  private StatedPause(HttpHeaders headers, Instant now) {
    // No getter of all values links against both Spring Framework 6 and 7.
    headers.forEach(
        (name, lines) ->
            fields.put(name.toLowerCase(Locale.ROOT), String.join(",", lines).strip()));
    this.sent = StatedTime.date(field("date")).orElse(now);
  }

  /** Zero if it asks for none. */
  static Duration of(int status, HttpHeaders headers, Instant now) {
    StatedPause answer = new StatedPause(headers, now);
    String retryAfter = headers.getFirst(HttpHeaders.RETRY_AFTER);
    String millis = headers.getFirst("retry-after-ms");
    if (status != 429 && !(MAY_REFUSE.contains(status) && (retryAfter != null || millis != null))) {
      return answer.untilMoreQuota().orElse(Duration.ZERO);
    }
    return Optional.ofNullable(millis)
        .flatMap(number -> answer.time(number.strip() + "ms"))
        .or(() -> Optional.ofNullable(retryAfter).flatMap(answer::time))
        .or(answer::untilMoreQuota)
        .orElse(UNSTATED);
  }

  /**
   * The longest wait of the quotas that have nothing left. A cache tells only how they once stood.
   */
  private Optional<Duration> untilMoreQuota() {
    return field("age").matches("0*[1-9].*")
        ? Optional.empty()
        : Stream.of(spentItems(), spentByDictionary(), spentByHeaders())
            .flatMap(Function.identity())
            .map(reset -> time(reset).orElse(UNSTATED))
            .max(Comparator.naturalOrder());
  }

  /** The draft's items. A place comes free when a request ends, so it is nothing to wait out. */
  private Stream<String> spentItems() {
    return items("ratelimit")
        .filter(item -> NOTHING_LEFT.matcher(item.substring(nameOf(item).length())).find())
        .filter(
            item ->
                Stream.concat(Stream.of(item), items("ratelimit-policy"))
                    .noneMatch(
                        other ->
                            nameOf(other).equalsIgnoreCase(nameOf(item))
                                && CONCURRENT.matcher(other).find()))
        .map(item -> UNTIL_MORE.matcher(item.substring(nameOf(item).length())))
        .map(time -> time.find() ? time.group(1) + "s" : "");
  }

  /** An older draft's {@code RateLimit: limit=10, remaining=0, reset=50}. */
  private Stream<String> spentByDictionary() {
    return items("ratelimit").anyMatch(member -> member.matches("remaining=0+"))
        ? Stream.of(
            items("ratelimit")
                .filter(member -> member.startsWith("reset="))
                .findFirst()
                .orElse("")
                .replace("reset=", ""))
        : Stream.empty();
  }

  /** A header for what remains has one with "reset" in its place. */
  private Stream<String> spentByHeaders() {
    return fields.keySet().stream()
        .filter(name -> REMAINING.matcher(name).find() && ZERO.matcher(field(name)).matches())
        .map(name -> name.replace("remaining", "reset"))
        .map(reset -> fields.getOrDefault(reset + "-after", field(reset)));
  }

  private Stream<String> items(String header) {
    return ITEM.matcher(field(header)).results().map(item -> item.group().strip());
  }

  private static String nameOf(String item) {
    return NAME.matcher(item).results().findFirst().orElseThrow().group();
  }

  private String field(String name) {
    return fields.getOrDefault(name, "");
  }

  private Optional<Duration> time(String text) {
    return StatedTime.from(sent, text.strip());
  }
}
