package dev.slidegate.internal.redis;

import dev.slidegate.internal.fleet.NotAppliedException;
import java.util.regex.Pattern;

/** What the server's error replies mean. */
final class RedisErrors {
  /** States that pass, in which a script is refused before it has written anything. */
  private static final Pattern PASSING =
      Pattern.compile(
          "\\b(LOADING|READONLY|BUSY|CLUSTERDOWN|MASTERDOWN|NOREPLICAS|OOM|TRYAGAIN|MISCONF|CROSSSLOT|NOSCRIPT)\\b");

  private static final Pattern LASTING =
      Pattern.compile(
          "(?i)\\b(NOPERM|WRONGPASS|NOAUTH|unknown command|unsupported command|user_script|Error (compiling|running) script)\\b");

  private RedisErrors() {}

  /**
   * Whether the reply has an error code such as {@code NOSCRIPT}, which some services put after
   * {@code ERR}.
   */
  static boolean has(String code, Throwable failure) {
    return message(failure).contains(code);
  }

  static boolean isForGood(Throwable failure) {
    return !PASSING.matcher(message(failure)).find() && LASTING.matcher(message(failure)).find();
  }

  /** Marks a failure that has surely changed nothing. */
  static Throwable classified(Throwable failure) {
    return PASSING.matcher(message(failure)).find() ? new NotAppliedException(failure) : failure;
  }

  private static String message(Throwable failure) {
    return String.valueOf(NotAppliedException.root(failure).getMessage());
  }
}
