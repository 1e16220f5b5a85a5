package dev.slidegate.support;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What the JDK-only packages log. The console has it only while an application routes it there. */
public final class Warnings extends Handler implements AutoCloseable {
  private final Logger slidegate = Logger.getLogger("dev.slidegate");
  private final Queue<String> lines = new ConcurrentLinkedQueue<>();

  public Warnings() {
    slidegate.addHandler(this);
  }

  @Override
  public void publish(LogRecord record) {
    lines.add(record.getMessage() + "\n");
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    slidegate.removeHandler(this);
  }

  @Override
  public String toString() {
    return String.join("", lines);
  }
}
