package dev.slidegate.internal.figures;

import dev.slidegate.internal.table.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The id of a row among the published ones. An instance publishes its policies in pages.
 *
 * @param minute since the epoch, or 0 for totals
 * @param author an instance and its page, or empty for the whole fleet
 */
record RowId(Kind kind, long minute, String author) {
  /** The names are a stored format. */
  enum Kind {
    TOTALS,
    MINUTE,
    HISTORY
  }

  static String author(String instance, int page) {
    return instance + "." + page;
  }

  /** Null for a row of a later release. */
  static @Nullable RowId of(Row row) {
    String[] words = row.id().split("/", -1);
    for (Kind kind : Kind.values()) {
      if (kind.name().equals(words[0])) {
        return new RowId(kind, Long.parseLong(words[1]), words[2]);
      }
    }
    return null;
  }

  String instance() {
    return author.substring(0, author.indexOf('.'));
  }

  /** The label of a history row lists the authors whose minutes it includes. */
  boolean isIncludedIn(@Nullable Row history) {
    return history != null && List.of(history.label().split(" ", -1)).contains(author);
  }

  RowId history() {
    return new RowId(Kind.HISTORY, minute, "");
  }

  Row row(String value, String label, long untilNanos) {
    return new Row(toString(), value, untilNanos, false, label, null, null);
  }

  /** Writing a row that has ended removes it. */
  Row removal() {
    return row("", "", Long.MIN_VALUE / 2);
  }

  @Override
  public String toString() {
    return kind + "/" + minute + "/" + author;
  }
}
