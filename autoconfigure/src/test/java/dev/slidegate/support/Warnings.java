package dev.slidegate.support;

import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What the JDK-only packages log. The console has it only while an application routes it there. */
public final class Warnings extends Handler implements AutoCloseable {
  private final Logger slidegate = Logger.getLogger("dev.slidegate");
  private final StringBuffer text = new StringBuffer();

  public Warnings() {
    slidegate.addHandler(this);
  }

  @Override
  public void publish(LogRecord record) {
    text.append(record.getMessage()).append('\n');
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    slidegate.removeHandler(this);
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
