package dev.slidegate.replay.log;

import java.util.ArrayList;
import java.util.List;

/** The lines that were not replayed: how many, and the first few that could not be read. */
public final class Skipped {
  private static final int SHOWN = 5;
  private static final int SHOWN_LENGTH = 160;

  /** Where a line is and why it cannot be read, and its start, which may hold a secret. */
  public record Example(String reason, String text) {}

  private final List<Example> examples = new ArrayList<>();
  private long unreadable;
  private long late;

  void addUnreadable(String file, long number, String line, UnreadableLine why) {
    if (unreadable++ < SHOWN) {
      examples.add(
          new Example(
              "%s, line %s: %s".formatted(file, number, why.getMessage()),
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

  public List<Example> examples() {
    return List.copyOf(examples);
  }
}
