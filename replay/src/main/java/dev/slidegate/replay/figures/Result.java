package dev.slidegate.replay.figures;

import dev.slidegate.replay.log.Skipped;
import java.util.List;
import java.util.Map;

/**
 * All that a replay found.
 *
 * @param key the key form by which the traffic was counted
 * @param notReplayed the reason, by policy
 * @param warnings what else makes the figures less than true
 */
public record Result(
    String key,
    Traffic traffic,
    List<PolicyFigures> policies,
    Map<String, String> notReplayed,
    Skipped skipped,
    List<String> warnings) {}
