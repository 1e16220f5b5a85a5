package dev.slidegate.internal.http.route;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;

/*
 * Finds the few patterns that a path could match, so that a request's cost does not grow with the
 * number of policies. It is a tree of segments, with one shared branch for all that have a wildcard
 * or a variable. A pattern is filed under its last literal segment before any that can span
 * several. The index may name too many patterns and never too few; PathPattern has the last word.
 */
final class PatternIndex {
  private static final Pattern SPANNING = Pattern.compile("\\*\\*|\\{\\*|\\\\");
  private static final Pattern WILDCARD = Pattern.compile("[*?{]");

  private static final int[] NONE = {};

  private final boolean caseSensitive;
  private final Node root = new Node();

  private static final class Node {
    final Map<String, Node> literals = new HashMap<>();
    @Nullable Node wildcard;

    /** In ascending order. */
    int[] ids = NONE;

    Node child(@Nullable String literal) {
      if (literal != null) {
        return literals.computeIfAbsent(literal, unused -> new Node());
      }
      if (wildcard == null) {
        wildcard = new Node();
      }
      return wildcard;
    }
  }

  PatternIndex(boolean caseSensitive) {
    this.caseSensitive = caseSensitive;
  }

  void add(String pattern, int id) {
    List<String> segments =
        Arrays.stream(StringUtils.tokenizeToStringArray(pattern, "/", false, true))
            .takeWhile(segment -> !SPANNING.matcher(segment).find())
            .toList();
    int end = segments.size();
    while (end > 0 && !isLiteral(segments.get(end - 1))) {
      end--;
    }
    Node node = root;
    for (String segment : segments.subList(0, end)) {
      node = node.child(isLiteral(segment) ? folded(segment) : null);
    }
    node.ids = union(node.ids, new int[] {id});
  }

  static boolean isLiteral(String segment) {
    return !WILDCARD.matcher(segment).find();
  }

  /** The ids of the patterns that any of the spellings may match, in order. Do not change them. */
  int[] candidates(List<PathSpelling> spellings) {
    int[] found = NONE;
    for (PathSpelling spelling : spellings) {
      found = union(found, collect(root, spelling.path().elements(), 0));
      if (spelling.withPrefix() != null) {
        found = union(found, collect(root, spelling.withPrefix().elements(), 0));
      }
    }
    return found;
  }

  private int[] collect(@Nullable Node node, List<PathContainer.Element> path, int from) {
    if (node == null) {
      return NONE;
    }
    for (int i = from; i < path.size(); i++) {
      if (path.get(i) instanceof PathContainer.PathSegment segment) {
        Node literal = node.literals.get(folded(segment.valueToMatch()));
        return union(
            node.ids, union(collect(literal, path, i + 1), collect(node.wildcard, path, i + 1)));
      }
    }
    return node.ids;
  }

  /** Makes no array unless both have ids. */
  private static int[] union(int[] one, int[] other) {
    if (one.length == 0 || other.length == 0) {
      return one.length == 0 ? other : one;
    }
    BitSet all = new BitSet();
    for (int id : one) {
      all.set(id);
    }
    for (int id : other) {
      all.set(id);
    }
    int[] ids = new int[all.cardinality()];
    for (int i = 0, id = -1; i < ids.length; i++) {
      id = all.nextSetBit(id + 1);
      ids[i] = id;
    }
    return ids;
  }

  /** Folds case one character at a time, as {@link String#equalsIgnoreCase} does. */
  private String folded(String segment) {
    if (caseSensitive) {
      return segment;
    }
    StringBuilder folded = new StringBuilder(segment.length());
    segment
        .codePoints()
        .map(Character::toUpperCase)
        .map(Character::toLowerCase)
        .forEach(folded::appendCodePoint);
    return folded.toString();
  }
}
