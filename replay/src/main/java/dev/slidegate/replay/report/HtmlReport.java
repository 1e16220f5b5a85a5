package dev.slidegate.replay.report;

import com.samskivert.mustache.Mustache;
import dev.slidegate.replay.figures.PolicyFigures;
import dev.slidegate.replay.figures.Result;
import dev.slidegate.replay.figures.Span;
import dev.slidegate.replay.figures.Traffic;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.springframework.core.io.ClassPathResource;

/** The figures as one page with no script and no link. The template escapes every value. */
public final class HtmlReport {
  private HtmlReport() {}

  public static String of(Result result) throws IOException {
    Traffic traffic = result.traffic();
    List<List<String>> peaks = Summary.peaks(traffic);
    String chart = resource("chart.html");
    return Mustache.compiler()
        .withLoader(name -> new StringReader(chart))
        .compile(resource("report.html"))
        .execute(
            Map.of(
                "traffic", Summary.traffic(result),
                "policies", result.policies().stream().map(HtmlReport::policy).toList(),
                "timeline", Chart.of(traffic.timeline()),
                "spreads",
                    Arrays.stream(Span.values())
                        .map(s -> Chart.of(traffic.peaks().spread(s.index()), s.toString(), -1))
                        .toList(),
                "peaksMean", Summary.PEAKS,
                "headings", peaks.get(0),
                "routes", peaks.stream().skip(1).map(row -> Map.of("cells", row)).toList(),
                "suggestions", Summary.suggestions(result),
                "notes", Notes.withoutLines(result)));
  }

  private static Map<String, Object> policy(PolicyFigures policy) {
    boolean met = policy.requests() > 0;
    return Map.of(
        "name", policy.name(),
        "description", policy.description(),
        "refusals", Summary.refusals(policy),
        "timeline", met ? List.of(Chart.of(policy.timeline())) : List.of(),
        "spreads",
            policy.rates().stream()
                .filter(rate -> met)
                .map(rate -> Chart.of(policy.spread(rate), rate.window(), rate.count()))
                .toList(),
        "refuses", policy.refused() > 0,
        "mostRefused",
            policy.mostRefused().stream()
                .map(
                    each ->
                        Map.of(
                            "key", Words.printable(each.key()),
                            "count", Words.number(each.refusals())))
                .toList());
  }

  private static String resource(String name) throws IOException {
    return new ClassPathResource(name, HtmlReport.class).getContentAsString(StandardCharsets.UTF_8);
  }
}
