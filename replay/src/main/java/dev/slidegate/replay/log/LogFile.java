package dev.slidegate.replay.log;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** The requests of one file, plain or gzipped, in the order of its lines. */
final class LogFile {
  private static final byte[] GZIP_START = {0x1f, (byte) 0x8b};
  private static final int BUFFER_SIZE = 1 << 16;
  private static final char BYTE_ORDER_MARK = 0xfeff;

  private final String name;
  private final BufferedReader reader;
  private final CommonFormat common;
  private final JsonFormat json;
  private final Skipped skipped;
  private long lineNumber;
  private long requests;
  private @Nullable String firstUnreadable;

  LogFile(String name, InputStream bytes, Fields fields, Skipped skipped) throws IOException {
    this.name = name;
    this.reader =
        new BufferedReader(
            new InputStreamReader(unzipped(bytes), StandardCharsets.UTF_8), BUFFER_SIZE);
    this.common = new CommonFormat(fields);
    this.json = new JsonFormat(fields);
    this.skipped = skipped;
  }

  private static InputStream unzipped(InputStream bytes) throws IOException {
    PushbackInputStream in =
        new PushbackInputStream(bytes, GZIP_START.length) {
          /** At 0, which a pipe may say at any time, gzip would stop between two joined files. */
          @Override
          public int available() {
            return 1;
          }
        };
    byte[] start = in.readNBytes(GZIP_START.length);
    in.unread(start);
    return Arrays.equals(start, GZIP_START) ? new GZIPInputStream(in, BUFFER_SIZE) : in;
  }

  /** Null at the end. */
  @Nullable Request next() {
    for (String line = nextLine(); line != null; line = nextLine()) {
      try {
        Request request = line.startsWith("{") ? json.read(line) : common.read(line);
        requests++;
        return request;
      } catch (UnreadableLine why) {
        skipped.addUnreadable(name, lineNumber, line, why);
        if (firstUnreadable == null) {
          firstUnreadable = "In line " + lineNumber + ", " + why.getMessage() + ".";
        }
      }
    }
    if (requests == 0 && firstUnreadable != null) {
      throw Log.noReadableLine(name + " has no readable line. " + firstUnreadable);
    }
    return null;
  }

  /** The next that is not blank. Joined files have a byte order mark in the middle too. */
  private @Nullable String nextLine() {
    try {
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        lineNumber++;
        String text = (line.indexOf(BYTE_ORDER_MARK) == 0 ? line.substring(1) : line).trim();
        if (!text.isEmpty()) {
          return text;
        }
      }
      return null;
    } catch (IOException e) {
      throw new LogException(
          "%s cannot be read past line %s: %s.".formatted(name, lineNumber, e.getMessage()));
    }
  }
}
