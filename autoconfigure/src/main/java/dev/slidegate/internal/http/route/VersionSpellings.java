package dev.slidegate.internal.http.route;

import dev.slidegate.internal.rule.Rules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;

/**
 * Spells the API version in a request's path as the policies' patterns do. One handler serves
 * {@code /api/1/x}, {@code /api/v1.0/x} and {@code /api/v1/x}, so a pattern for one is for all.
 */
public final class VersionSpellings {
  /** No version stands this deep, and a long path must not multiply the work. */
  private static final int MAX_ELEMENTS = 32;

  private final Function<String, Object> parser;
  private final Map<Object, Set<String>> inPatterns = new HashMap<>();

  /** Takes a parser that throws for text which is no version. */
  public VersionSpellings(List<Rules.Routed> routes, Function<String, Object> parser) {
    this.parser = parser;
    routes.stream()
        .flatMap(routed -> routed.route().paths().stream())
        .flatMap(path -> Arrays.stream(StringUtils.tokenizeToStringArray(path, "/")))
        .filter(PatternIndex::isLiteral)
        .distinct()
        .forEach(
            segment ->
                parse(segment)
                    .ifPresent(
                        version ->
                            inPatterns
                                .computeIfAbsent(version, unused -> new TreeSet<>())
                                .add(segment)));
  }

  private Optional<Object> parse(String text) {
    try {
      return Optional.of(parser.apply(text));
    } catch (RuntimeException noVersion) {
      return Optional.empty();
    }
  }

  /** The given spellings, and after them those with the requested version as a pattern has it. */
  public List<PathSpelling> add(List<PathSpelling> spellings, String requested) {
    List<PathSpelling> all = new ArrayList<>(spellings);
    PathSpelling routed = spellings.get(0);
    List<PathContainer.Element> elements = routed.path().elements();
    for (String text : parse(requested).map(inPatterns::get).orElse(Set.of())) {
      for (int i = 0; i < Math.min(elements.size(), MAX_ELEMENTS); i++) {
        if (elements.get(i) instanceof PathContainer.PathSegment segment
            && (segment.value().equals(requested) || segment.valueToMatch().equals(requested))
            && !segment.value().equals(text)) {
          all.add(routed.with(i, text));
        }
      }
    }
    return all;
  }
}
