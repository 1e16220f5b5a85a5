package dev.slidegate.sample.operations;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** Finds the programs that some tests need. */
final class Programs {
  /** Surefire sends System.err to a file, but shows what goes to the process's own. */
  private static final PrintStream CONSOLE =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);

  private Programs() {}

  /** Returns the first of these on the PATH. With none, the test is skipped, or fails in CI. */
  static Path require(String test, String... names) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .flatMap(folder -> Stream.of(names).map(name -> Path.of(folder, name)))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> skip(test + " needs " + String.join(" or ", names) + " on the PATH"));
  }

  private static Path skip(String why) {
    if (Boolean.parseBoolean(System.getenv("CI"))) {
      return Assertions.fail(why + ", and may not be skipped when CI=true");
    }
    CONSOLE.println("SKIPPED: " + why);
    return Assumptions.abort(why);
  }
}
