package dev.slidegate.support;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A main class in a JVM of its own, which takes an order on each line and answers it with one. */
public class Child implements AutoCloseable {
  private static final String REPORT = "report: ";

  public final Process process;

  /** Takes what follows the JVM's own options. */
  public Child(List<String> arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path")));
    command.addAll(arguments);
    try {
      process = new ProcessBuilder(command).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** In the child: answers each order by its words, and exits after the last. */
  public static void obey(Function<String[], Object> answer) {
    try {
      new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
          .lines()
          .forEach(order -> System.out.println(REPORT + answer.apply(order.split(" ", -1))));
    } catch (RuntimeException e) {
      System.out.println(REPORT + e);
    }
    System.exit(0);
  }

  public Child tell(String order) {
    try {
      process.outputWriter().append(order).append('\n').flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  public String answer() {
    return process
        .inputReader()
        .lines()
        .peek(System.out::println)
        .filter(line -> line.startsWith(REPORT))
        .findFirst()
        .orElseThrow()
        .substring(REPORT.length());
  }

  public long count() {
    return Long.parseLong(answer());
  }

  /** As {@code kill -9}. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
