package dev.slidegate.internal.redis;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Skips a class where there is no server to start, and says so. In CI it fails instead. */
public final class NeedsRedis implements ExecutionCondition {
  /** The build sends {@code System.err} to a file. */
  private static final PrintStream CONSOLE =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);

  private static final boolean INSTALLED = isInstalled();

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    if (INSTALLED) {
      return ConditionEvaluationResult.enabled(RedisServer.PROGRAM + " is installed");
    }
    return ConditionEvaluationResult.disabled(
        skip(
            context.getDisplayName()
                + " needs "
                + RedisServer.PROGRAM
                + ", which is not installed"));
  }

  /** The same for whatever else a test needs. */
  static void assume(boolean present, String need) {
    if (!present) {
      Assumptions.abort(skip(need));
    }
  }

  private static String skip(String why) {
    if (Boolean.parseBoolean(System.getenv("CI"))) {
      throw new IllegalStateException(why);
    }
    CONSOLE.println("REDIS TESTS SKIPPED: " + why);
    return why;
  }

  private static boolean isInstalled() {
    try {
      new ProcessBuilder(RedisServer.PROGRAM, "--version").start().onExit().join();
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
