package dev.slidegate.replay.report;

import dev.slidegate.replay.figures.PolicyFigures;
import dev.slidegate.replay.figures.Result;
import dev.slidegate.replay.figures.Span;
import dev.slidegate.replay.figures.Spread;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The figures for a program. */
public final class JsonReport {
  private JsonReport() {}

  public static String of(Result result) {
    ObjectNode root = JsonMapper.shared().createObjectNode();
    root.put("lines", result.traffic().requests() + result.skipped().total());
    root.put("skipped", result.skipped().total());
    ObjectNode policies = root.putObject("policies");
    for (PolicyFigures policy : result.policies()) {
      ArrayNode mostRefused =
          policies
              .putObject(policy.name())
              .put("requests", policy.requests())
              .put("refused", policy.refused())
              .put("keys", policy.keys())
              .put("keysRefused", policy.keysRefused())
              .putArray("mostRefused");
      for (PolicyFigures.RefusedKey each : policy.mostRefused()) {
        mostRefused.addObject().put("key", each.key()).put("refusals", each.refusals());
      }
    }
    if (!result.notReplayed().isEmpty()) {
      result.notReplayed().forEach(root.putObject("notReplayed")::put);
    }
    ObjectNode peaks = root.putObject("peaks");
    for (Span span : Span.values()) {
      Spread spread = result.traffic().peaks().spread(span.index());
      peaks
          .putObject(span.toString())
          .put("median", spread.median())
          .put("p99", spread.p99())
          .put("max", spread.max());
    }
    return root.toPrettyString();
  }
}
