package dev.slidegate.internal.http.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

class PatternIndexTest {
  private static final String[] IN_PATTERNS = {
    "a", "b", "B", "a b", "*", "a*", "?", "{v%d}", "{v%d:[ab]+}", "**", "{*v%d}", ""
  };
  private static final String[] IN_PATHS = {"a", "b", "B", "ab", "a%20b", "%61", "a;x=1", ".", ""};

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyPatternThatMatchesIsACandidate(boolean caseSensitive) {
    Random random = new Random(5);
    PathPatternParser parser = new PathPatternParser();
    parser.setCaseSensitive(caseSensitive);
    PatternIndex index = new PatternIndex(caseSensitive);
    List<PathPattern> patterns = new ArrayList<>();
    while (patterns.size() < 300) {
      String text = path(random, IN_PATTERNS, String::formatted);
      if (catchThrowable(() -> parser.parse(text)) == null) {
        index.add(text, patterns.size());
        patterns.add(parser.parse(text));
      }
    }
    int matches = 0;
    for (int round = 0; round < 2000; round++) {
      PathContainer path =
          PathContainer.parsePath(path(random, IN_PATHS, (segment, position) -> segment));
      int[] candidates = index.candidates(List.of(PathSpelling.of("", path, true)));
      for (int id = 0; id < patterns.size(); id++) {
        if (patterns.get(id).matches(path)) {
          matches++;
          assertThat(Arrays.binarySearch(candidates, id))
              .as("%s on %s", patterns.get(id), path)
              .isNotNegative();
        }
      }
    }
    assertThat(matches).isGreaterThan(10_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/api/r%d/**", "/api/{tenant}/r%d/{id}", "/*/*/r%d"})
  void aThousandPatternsLeaveOneToTry(String pattern) {
    PatternIndex index = new PatternIndex(true);
    IntStream.range(0, 1000).forEach(id -> index.add(pattern.formatted(id), id));
    assertThat(index.candidates(PathSpelling.of(PathContainer.parsePath("/api/r7/r7/9"))))
        .containsExactly(7);
  }

  private static String path(
      Random random, String[] segments, BiFunction<String, Integer, String> at) {
    return IntStream.rangeClosed(0, random.nextInt(4))
        .mapToObj(position -> "/" + at.apply(segments[random.nextInt(segments.length)], position))
        .collect(Collectors.joining());
  }
}
