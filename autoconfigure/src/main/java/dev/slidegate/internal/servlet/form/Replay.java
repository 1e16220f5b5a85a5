package dev.slidegate.internal.servlet.form;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;

/** The bytes that were read from a request's body, and then whatever is left of it. */
final class Replay extends ServletInputStream {
  private final ByteArrayInputStream kept;
  private final ServletInputStream rest;

  Replay(byte[] kept, ServletInputStream rest) {
    this.kept = new ByteArrayInputStream(kept);
    this.rest = rest;
  }

  @Override
  public int read() throws IOException {
    return kept.available() > 0 ? kept.read() : rest.read();
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    return kept.available() > 0
        ? kept.read(target, offset, length)
        : rest.read(target, offset, length);
  }

  @Override
  public boolean isFinished() {
    return kept.available() == 0 && rest.isFinished();
  }

  @Override
  public boolean isReady() {
    return kept.available() > 0 || (!rest.isFinished() && rest.isReady());
  }

  /** The container would announce only the end of a body that it has handed out already. */
  @Override
  public void setReadListener(ReadListener listener) {
    if (!rest.isFinished()) {
      rest.setReadListener(listener);
      return;
    }
    try {
      listener.onDataAvailable();
      listener.onAllDataRead();
    } catch (IOException e) {
      listener.onError(e);
    }
  }
}
