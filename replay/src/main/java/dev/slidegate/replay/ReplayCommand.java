package dev.slidegate.replay;

import dev.slidegate.internal.text.SettingException;
import dev.slidegate.replay.engine.Configuration;
import dev.slidegate.replay.engine.Engine;
import dev.slidegate.replay.engine.Options;
import dev.slidegate.replay.figures.Result;
import dev.slidegate.replay.log.Fields;
import dev.slidegate.replay.log.Log;
import dev.slidegate.replay.log.LogException;
import dev.slidegate.replay.log.Request;
import dev.slidegate.replay.report.HtmlReport;
import dev.slidegate.replay.report.JsonReport;
import dev.slidegate.replay.report.Notes;
import dev.slidegate.replay.report.TextReport;
import dev.slidegate.replay.report.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line. */
@Command(
    name = "java -jar slidegate-replay.jar",
    abbreviateSynopsis = true,
    sortOptions = false,
    usageHelpWidth = 100,
    description = {
      "Runs an access log through Slidegate on the log's own clock, to show what keys really do and"
          + " whom a limit would refuse. It touches no store and no data directory.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  java -jar slidegate-replay.jar access.log",
      "  java -jar slidegate-replay.jar access.log --limit 100/1m --limit 300/1m --json",
      "  java -jar slidegate-replay.jar access.log.gz --config application.yml --html report.html"
    })
public final class ReplayCommand implements Callable<Integer> {
  private static final int BATCH_SIZE = 2000;

  @Parameters(
      paramLabel = "LOG",
      description =
          "Common, Combined or JSON lines, plain or gzipped, in any order. With none, or for -,"
              + " standard input is read.")
  private List<String> files = new ArrayList<>();

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "An application.yml or .properties whose policies are replayed together.")
  private @Nullable Path config;

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      split = ",",
      description = "An active profile of that configuration.")
  private List<String> profiles = new ArrayList<>();

  @Option(
      names = "--limit",
      paramLabel = "LIMIT",
      description = "A limit such as 100/1m, tried by itself as a sliding-log on every request.")
  private List<String> limits = new ArrayList<>();

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "Who is counted in the peaks and by --limit. The default is ip.")
  private String key = "ip";

  @Option(
      names = "--trusted-proxies",
      paramLabel = "RANGE",
      split = ",",
      description = "Addresses or CIDR ranges whose logged forwarding header is believed.")
  private List<String> trustedProxies = new ArrayList<>();

  @Option(
      names = "--field",
      paramLabel = "PART=NAME",
      description =
          "The JSON field that holds time, ip, request, method, path, status, user or"
              + " header:<name>, as in ip=request.remote_ip.")
  private Map<String, String> fields = new LinkedHashMap<>();

  @Option(
      names = "--show-keys",
      description = "Shows keys from headers, parameters and expressions in clear.")
  private boolean showKeys;

  @Option(names = "--html", paramLabel = "FILE", description = "Also writes a page with charts.")
  private @Nullable Path html;

  @Option(names = "--json", description = "Prints JSON in place of text.")
  private boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Prints this help.")
  @SuppressWarnings("unused") // Picocli acts on it.
  private boolean help;

  private final InputStream in;
  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean onTerminal;

  ReplayCommand(InputStream in, PrintWriter out, PrintWriter err, boolean onTerminal) {
    this.in = in;
    this.out = out;
    this.err = err;
    this.onTerminal = onTerminal;
  }

  public static void main(String[] arguments) {
    System.setProperty("java.util.logging.SimpleFormatter.format", "Warning: %5$s%n");
    Logger.getLogger("").setLevel(Level.WARNING);
    System.exit(
        new ReplayCommand(
                System.in,
                new PrintWriter(System.out, false, StandardCharsets.UTF_8),
                new PrintWriter(System.err, false, StandardCharsets.UTF_8),
                Progress.isOnTerminal())
            .run(arguments));
  }

  /** Returns the exit code. */
  int run(String... arguments) {
    try {
      return new CommandLine(this)
          .setExpandAtFiles(false)
          .setOut(out)
          .setErr(err)
          .execute(arguments);
    } finally {
      out.flush();
      err.flush();
    }
  }

  @Override
  public Integer call() throws InterruptedException {
    if (files.isEmpty() && onTerminal) {
      return fail("Name a log, or pipe one in. --help lists the options.");
    }
    if (config == null && !profiles.isEmpty()) {
      return fail("--profile needs the --config whose profile it is.");
    }
    try {
      if (html != null && isInput(html)) {
        return fail("--html " + html + " would overwrite a file that is read. Name another.");
      }
      Result result = replay();
      if (json) {
        out.println(JsonReport.of(result));
        Notes.of(result).forEach(err::println);
      } else {
        out.print(TextReport.of(result));
      }
      if (html != null) {
        Files.write(html, HtmlReport.of(result).getBytes(StandardCharsets.UTF_8));
      }
      return ExitCode.OK;
    } catch (SettingException | LogException e) {
      return fail(String.valueOf(e.getMessage()));
    } catch (IOException e) {
      return fail("A file cannot be used: " + e);
    } catch (OutOfMemoryError e) {
      return fail("The log has more keys, or a longer line, than the heap holds. Raise java -Xmx.");
    }
  }

  private boolean isInput(Path report) throws IOException {
    if (!Files.exists(report)) {
      return false;
    }
    List<Path> inputs = new ArrayList<>(files.stream().map(Path::of).toList());
    if (config != null) {
      inputs.add(config);
    }
    for (Path input : inputs) {
      if (Files.exists(input) && Files.isSameFile(input, report)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Reading, counting the traffic and deciding each have a thread, and each go in the log's order.
   */
  private Result replay() throws IOException, InterruptedException {
    Configuration configuration =
        new Configuration(new Options(config, profiles, key, limits, trustedProxies, showKeys));
    try (Log log = new Log();
        Progress progress = new Progress(onTerminal ? err : null)) {
      log.open(
          files.isEmpty() ? List.of(Log.STANDARD_INPUT) : files,
          in,
          new Fields(configuration.headers(), configuration.forwardingHeader(), fields));
      try (Engine engine = new Engine(configuration, log.peek(Engine.SAMPLE_SIZE));
          ReadAhead<List<Request>> read = new ReadAhead<>(() -> log.next(BATCH_SIZE));
          ReadAhead<Engine.Batch> counted = new ReadAhead<>(() -> engine.count(read.next()))) {
        for (Engine.Batch batch = counted.next();
            !batch.requests().isEmpty();
            batch = counted.next()) {
          batch.decide();
          progress.show(batch.requests());
        }
        return engine.finish(key, log.skipped());
      }
    }
  }

  private int fail(String message) {
    message.lines().map(Words::printable).forEach(err::println);
    return ExitCode.USAGE;
  }
}
