package dev.slidegate.benchmarks.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A JVM that holds one contender and measures a round when it is asked. With a JVM of its own, no
 * contender meets another's garbage or what the compiler has learnt from another.
 */
public final class Worker implements AutoCloseable {

  /** So short that keys under a limit for each second outlive the turns of the others. */
  private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(150);

  private static final int CALLS_PER_CLOCK_READING = 1000;

  private final Process process;
  private final BufferedReader answers;
  private final PrintStream orders;

  /** Starts a class whose {@code main} calls {@link #serve}. */
  public Worker(Class<?> main, Object... arguments) throws IOException {
    String classpath = System.getProperty("java.class.path");
    List<String> command =
        new ArrayList<>(List.of("java", "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC"));
    command.addAll(List.of("-cp", classpath));
    command.add(main.getName());
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    answers = process.inputReader(StandardCharsets.UTF_8);
    orders = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
  }

  /** Measures one round. */
  public double millionsASecond(int threads) {
    orders.println(threads);
    try {
      return Double.parseDouble(Objects.requireNonNull(answers.readLine(), "The worker failed"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroy();
  }

  /** In the worker: repeats a call, which must check its own outcome, for each round asked for. */
  public static void serve(Runnable call)
      throws IOException, InterruptedException, ExecutionException {
    ExecutorService pool = Executors.newCachedThreadPool();
    Callable<Double> round = () -> repeat(call);
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try {
      for (String threads = in.readLine(); threads != null; threads = in.readLine()) {
        double sum = 0;
        for (Future<Double> each :
            pool.invokeAll(Collections.nCopies(Integer.parseInt(threads), round))) {
          sum += each.get();
        }
        System.out.println(sum);
      }
    } finally {
      pool.shutdown();
    }
  }

  private static double repeat(Runnable call) {
    long startNanos = System.nanoTime();
    long calls = 0;
    long elapsedNanos;
    do {
      for (int i = 0; i < CALLS_PER_CLOCK_READING; i++) {
        call.run();
      }
      calls += CALLS_PER_CLOCK_READING;
      elapsedNanos = System.nanoTime() - startNanos;
    } while (elapsedNanos < ROUND_NANOS);
    return 1e3 * calls / elapsedNanos;
  }
}
