package dev.slidegate.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the manual to the code. */
class ManualTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern SNIPPET = Pattern.compile("(?s)```(?:java|yaml|html|sql)\n(.*?)```");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

  static Stream<Path> pages() throws IOException {
    return Stream.concat(
            Stream.of("README.md", "CONTRIBUTING.md").map(ROOT::resolve), files("docs").stream())
        .filter(file -> file.toString().endsWith(".md"));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everySnippetIsTakenFromAFileThatRuns(Path page) throws IOException {
    List<List<String>> sources = new ArrayList<>();
    for (String folder : List.of("sample-app/src", "ways-in/src")) {
      for (Path file : files(folder)) {
        sources.add(lines(Files.readString(file)));
      }
    }

    assertThat(
            SNIPPET
                .matcher(Files.readString(page))
                .results()
                .map(snippet -> lines(snippet.group(1))))
        .allMatch(snippet -> sources.stream().anyMatch(source -> hasInOrder(source, snippet)));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(Path page) throws IOException {
    for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).exists();
      if (link.group(2) != null) {
        assertThat(
                Files.readAllLines(target).stream()
                    .filter(line -> line.startsWith("#"))
                    .map(ManualTest::anchor))
            .contains(link.group(2));
      }
    }
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9 -]", "").strip().replace(' ', '-');
  }

  private static boolean hasInOrder(List<String> source, List<String> snippet) {
    int found = 0;
    for (String line : source) {
      found += found < snippet.size() && line.equals(snippet.get(found)) ? 1 : 0;
    }
    return found == snippet.size();
  }

  private static List<String> lines(String text) {
    return text.lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
  }

  private static List<Path> files(String folder) throws IOException {
    try (Stream<Path> all = Files.walk(ROOT.resolve(folder))) {
      return all.filter(Files::isRegularFile).toList();
    }
  }
}
