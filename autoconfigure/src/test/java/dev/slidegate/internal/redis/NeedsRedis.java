package dev.slidegate.internal.redis;

import dev.slidegate.support.Programs;
import java.io.IOException;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Skips a class where there is no server to start, and says so. In CI it fails instead. */
public final class NeedsRedis implements ExecutionCondition {

  private static final boolean INSTALLED = isInstalled();

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    if (INSTALLED) {
      return ConditionEvaluationResult.enabled(RedisServer.PROGRAM + " is installed");
    }
    return ConditionEvaluationResult.disabled(
        Programs.skip(
            context.getDisplayName()
                + " needs "
                + RedisServer.PROGRAM
                + ", which is not installed"));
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
