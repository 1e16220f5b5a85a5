package dev.slidegate.replay.log;

import java.util.ArrayList;
import java.util.List;

/** The lines that were not replayed: how many, and the first few that could not be read. */
public final class Skipped {
  private static final int SHOWN = 5;
  private static final int SHOWN_LENGTH = 160;

  private final List<String> examples = new ArrayList<>();
  private long unreadable;
  private long late;

  void addUnreadable(String file, long number, String line, UnreadableLine why) {
    if (unreadable++ < SHOWN) {
      examples.add(
          "%s, line %s: %s: %s"
              .formatted(
                  file,
                  number,
                  why.getMessage(),
                  line.length() > SHOWN_LENGTH ? line.substring(0, SHOWN_LENGTH) + "..." : line));
    }
  }

  void addLate() {
    late++;
  }

  public long unreadable() {
    return unreadable;
  }

  /** Those that came after a later request had been replayed. */
  public long late() {
    return late;
  }

  public long total() {
    return unreadable + late;
  }

  public List<String> examples() {
    return List.copyOf(examples);
  }
}
