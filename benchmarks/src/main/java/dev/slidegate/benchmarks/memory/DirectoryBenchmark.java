package dev.slidegate.benchmarks.memory;

import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Processes;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.Slidegate;
import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.benchmarks.harness.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** What the data directory costs a decision, and a start. */
public final class DirectoryBenchmark {
  private static final Path DIRECTORY = Path.of("benchmarks/target/data-directory");
  private static final String QUOTA = "100/1s, 100000/month";
  private static final String LARGE_QUOTA = "1000000000/1s, 1000000000000/month";
  private static final int MILLION = 1_000_000;

  private DirectoryBenchmark() {}

  /** Takes the directory, the limit and the number of keys. With no keys it times a start. */
  public static void main(String[] arguments) throws Exception {
    long startNanos = System.nanoTime();
    try (Slidegate gate = start(arguments[0], arguments[1])) {
      if (arguments.length == 2) {
        long nanos = System.nanoTime() - startNanos;
        Outcome.expect(
            !arguments[0].equals("none"),
            gate.limiter.usage(Keys.address(MILLION - 1)).rates().get(1).used() == 1);
        System.out.println("Started in " + nanos);
        return;
      }
      Keys keys = new Keys(Integer.parseInt(arguments[2]));
      keys.touch(key -> gate.limiter.tryAcquire(key).allowed());
      boolean mayRefuse = arguments[1].equals(QUOTA);
      Worker.serve(
          () ->
              Outcome.expect(true, gate.limiter.tryAcquire(keys.random()).allowed() || mayRefuse));
    }
  }

  private static Slidegate start(String directory, String limit) {
    return new Slidegate(
        null,
        "limit=" + limit,
        "slidegate.data-directory=" + directory,
        "slidegate.max-memory=600MB");
  }

  public static void report() throws IOException {
    FileSystemUtils.deleteRecursively(DIRECTORY);
    Table.header("Million decisions a second", "With the directory", "With `none`", "Ratio");
    decisions("`" + QUOTA + "`, 100,000 keys", QUOTA, 100_000);
    decisions("the same windows with room for all, 1 key", LARGE_QUOTA, 1);
    decisions("a rolling day with room for all, 1,000 keys", "1000000000000/1d", 1000);
    starts();
    FileSystemUtils.deleteRecursively(DIRECTORY);
  }

  private static void decisions(String title, String limit, int keys) throws IOException {
    try (Worker kept =
            new Worker(DirectoryBenchmark.class, DIRECTORY.resolve("keys-" + keys), limit, keys);
        Worker none = new Worker(DirectoryBenchmark.class, "none", limit, keys)) {
      for (int threads : List.of(1, 2)) {
        List<Rounds> both =
            Rounds.inTurns(
                threads == 1 ? 10 : 3,
                12,
                List.of(() -> kept.millionsASecond(threads), () -> none.millionsASecond(threads)));
        Table.row(
            title + (threads == 1 ? ", 1 thread" : ", 2 threads"),
            both.get(0).median(),
            both.get(1).median(),
            both.get(0).against(both.get(1)).asRatio());
      }
    }
  }

  private static void starts() throws IOException {
    Path path = DIRECTORY.resolve("million");
    try (Slidegate gate = start(path.toString(), QUOTA)) {
      new Keys(MILLION).touch(key -> gate.limiter.tryAcquire(key).allowed());
    }
    List<Rounds> both =
        Rounds.inTurns(
            0, 3, List.of(() -> secondsToStart(path.toString()), () -> secondsToStart("none")));
    Table.header(
        "A million stored keys", "Seconds to start", "With `none`", "Added", "Megabytes on disk");
    try (Stream<Path> files = Files.list(path)) {
      Table.row(
          "`" + QUOTA + "`",
          both.get(0).median(),
          both.get(1).median(),
          both.get(0).minus(both.get(1)).median(),
          files.mapToLong(file -> file.toFile().length()).sum() / 1e6);
    }
  }

  private static double secondsToStart(String directory) {
    try {
      String output =
          Processes.output(
              "java",
              "-Xmx1g",
              "-cp",
              System.getProperty("java.class.path"),
              DirectoryBenchmark.class.getName(),
              directory,
              QUOTA);
      Matcher nanos = Pattern.compile("Started in (\\d+)").matcher(output);
      if (!nanos.find()) {
        throw new IllegalStateException(output);
      }
      return Long.parseLong(nanos.group(1)) / 1e9;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
