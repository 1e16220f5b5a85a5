package dev.slidegate.internal.text;

import java.util.function.Supplier;

/** A setting that cannot work: what is wrong with it, and what to do. */
public final class SettingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final String problem;
  private final String remedy;

  /**
   * Takes a whole sentence as the problem or, if thrown under {@link #reading}, the clause that
   * follows "which". Neither has a final full stop; the remedy does.
   */
  public SettingException(String problem, String remedy) {
    super(problem + ". " + remedy);
    this.problem = problem;
    this.remedy = remedy;
  }

  /** Runs a parser, and has its complaint say where the text stands and what it is. */
  public static <T> T reading(String where, Object text, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (SettingException e) {
      throw e.at(where, text);
    }
  }

  public SettingException at(String where, Object text) {
    return new SettingException(where + " is " + quote(text) + ", which " + problem, remedy);
  }

  /** Shows typed text on one short line. */
  public static String quote(Object text) {
    String line = text.toString().replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    return '"' + (line.length() > 200 ? line.substring(0, 200) + "..." : line) + '"';
  }

  public String problem() {
    return problem + ".";
  }

  public String remedy() {
    return remedy;
  }
}
