package dev.slidegate.replay.report;

import dev.slidegate.replay.figures.Result;
import dev.slidegate.replay.log.Skipped;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What a reader must know to trust the figures. */
public final class Notes {
  private Notes() {}

  public static List<String> of(Result result) {
    return of(result, example -> example.reason() + ": " + example.text());
  }

  /** For a page that is passed on, since nothing in an unreadable line can be masked. */
  static List<String> withoutLines(Result result) {
    return of(result, Skipped.Example::reason);
  }

  private static List<String> of(Result result, Function<Skipped.Example, String> shown) {
    List<String> notes = new ArrayList<>();
    result
        .notReplayed()
        .forEach((policy, reason) -> notes.add("Not replayed: " + policy + ", as " + reason + "."));
    Skipped skipped = result.skipped();
    if (skipped.unreadable() > 0) {
      notes.add("Skipped " + Words.count(skipped.unreadable(), "unreadable line") + ", such as:");
      skipped.examples().forEach(example -> notes.add("  " + shown.apply(example)));
    }
    if (skipped.late() > 0) {
      notes.add(
          "Skipped "
              + Words.count(skipped.late(), "line")
              + " out of order by more than five minutes, or a million lines. If logs were joined,"
              + " name each as a file of its own.");
    }
    notes.addAll(result.warnings());
    if (result.traffic().routes().forgotSome()) {
      notes.add("The log has very many routes, so one that began quietly may be undercounted.");
    }
    if (result.traffic().hasWholeSeconds()) {
      notes.add(
          "The log's times are whole seconds, so a window of a second sees each clock second by"
              + " itself. A key's true peak in a second may be up to twice as high, and a limit"
              + " per second may refuse more than is shown.");
    }
    return notes.stream().map(Words::printable).toList();
  }
}
