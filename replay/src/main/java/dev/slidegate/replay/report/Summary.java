package dev.slidegate.replay.report;

import dev.slidegate.replay.figures.Peaks;
import dev.slidegate.replay.figures.PolicyFigures;
import dev.slidegate.replay.figures.Result;
import dev.slidegate.replay.figures.Routes;
import dev.slidegate.replay.figures.Span;
import dev.slidegate.replay.figures.Spread;
import dev.slidegate.replay.figures.Suggestion;
import dev.slidegate.replay.figures.Traffic;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sentences and tables that the text and the page share. */
final class Summary {
  static final String PEAKS =
      "A peak is the most requests that one key made in any span of that length. Each cell has the"
          + " median, the 99th percentile and the highest of the keys' peaks.";

  private static final int ROUTES = 10;
  private static final int MAX_ROUTE_LENGTH = 60;

  private Summary() {}

  static String traffic(Result result) {
    Traffic traffic = result.traffic();
    return "%s from %s by %s, from %s to %s UTC"
        .formatted(
            Words.count(traffic.requests(), "request"),
            Words.count(traffic.peaks().keys(), "key"),
            result.key(),
            Words.time(traffic.firstMillis()),
            Words.time(traffic.lastMillis()));
  }

  static String refusals(PolicyFigures policy) {
    return "Refuses %s of %s (%s), from %s of %s (%s).%s"
        .formatted(
            Words.number(policy.refused()),
            Words.count(policy.requests(), "request"),
            Words.share(policy.refused(), policy.requests()),
            Words.number(policy.keysRefused()),
            Words.count(policy.keys(), "key"),
            Words.share(policy.keysRefused(), policy.keys()),
            policy.waited() == 0 ? "" : " Lets " + Words.number(policy.waited()) + " wait.");
  }

  /** The headings, all requests together, and the busiest routes. */
  static List<List<String>> peaks(Traffic traffic) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Route", "Requests", "Keys", "In a second", "In a minute", "In an hour"));
    rows.add(row("All", traffic.requests(), traffic.peaks()));
    for (Routes.Route route : traffic.routes().busiest(ROUTES)) {
      String name = Words.printable(route.name());
      if (name.length() > MAX_ROUTE_LENGTH) {
        name = name.substring(0, MAX_ROUTE_LENGTH) + "...";
      }
      rows.add(row(name, route.requests(), route.peaks()));
    }
    return rows;
  }

  private static List<String> row(String name, long requests, @Nullable Peaks peaks) {
    List<String> row = new ArrayList<>(List.of(name, Words.number(requests)));
    row.add(peaks == null ? "too many" : Words.number(peaks.keys()));
    for (Span span : Span.values()) {
      row.add(peaks == null ? "-" : cell(peaks.spread(span.index())));
    }
    return row;
  }

  private static String cell(Spread spread) {
    return String.join(
        " / ",
        Words.number(spread.median()),
        Words.number(spread.p99()),
        Words.number(spread.max()));
  }

  /** YAML that can be pasted as it is. */
  static String suggestions(Result result) {
    StringBuilder yaml = new StringBuilder("slidegate:\n  policies:\n");
    String key = result.key();
    for (Suggestion each : result.traffic().suggestions()) {
      String percent = BigDecimal.valueOf(each.perMille(), 1).stripTrailingZeros().toPlainString();
      yaml.append(
          "    # Leaves %s%% of keys alone, and stops %s%s\n"
              .formatted(
                  percent,
                  each.stopped() == 0 ? "nobody" : Words.count(each.stopped(), "key"),
                  each.stopped() == 0 ? "." : ", farthest over first:"));
      for (Suggestion.Stopped stopped : each.farthest()) {
        yaml.append(
            "    #   %s, with %s in %s\n"
                .formatted(
                    Words.printable(stopped.key()), Words.number(stopped.peak()), stopped.span()));
      }
      yaml.append(
          """
              p%s:
                paths: /**
                key: %s
                limit: %s
                algorithm: sliding-log
                mode: shadow
          """
              .formatted(
                  percent.replace(".", ""),
                  key.matches("[\\w +-]+(:[\\w-]+)?") ? key : "'" + key.replace("'", "''") + "'",
                  each.limit()));
    }
    return yaml.toString();
  }
}
