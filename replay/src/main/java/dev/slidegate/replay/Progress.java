package dev.slidegate.replay;

import dev.slidegate.replay.log.Request;
import dev.slidegate.replay.report.Words;
import java.io.Console;
import java.io.PrintWriter;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** One line that tells how far the replay is, and is wiped at the end. */
final class Progress implements AutoCloseable {

  private static final long PAUSE_NANOS = 200_000_000;

  private final @Nullable PrintWriter terminal;
  private long lines;
  private long dueNanos = System.nanoTime();
  private int width;

  /** With no terminal it shows nothing. */
  Progress(@Nullable PrintWriter terminal) {
    this.terminal = terminal;
  }

  /** From Java 22 on, there may be a console that is no terminal. */
  @SuppressWarnings("SystemConsoleNull")
  static boolean isOnTerminal() {
    Console console = System.console();
    Method isTerminal = ReflectionUtils.findMethod(Console.class, "isTerminal");
    return console != null
        && (isTerminal == null
            || Boolean.TRUE.equals(ReflectionUtils.invokeMethod(isTerminal, console)));
  }

  void show(List<Request> replayed) {
    lines += replayed.size();
    if (terminal != null && System.nanoTime() - dueNanos >= 0) {
      dueNanos = System.nanoTime() + PAUSE_NANOS;
      String text =
          Words.count(lines, "line")
              + ", up to "
              + Words.time(replayed.get(replayed.size() - 1).epochMillis());
      width = text.length();
      terminal.append('\r').append(text).flush();
    }
  }

  @Override
  public void close() {
    if (terminal != null) {
      terminal.append('\r').append(" ".repeat(width)).append('\r').flush();
    }
  }
}
