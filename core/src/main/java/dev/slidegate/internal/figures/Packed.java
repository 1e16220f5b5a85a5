package dev.slidegate.internal.figures;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Numbers and texts as the short text of a row: numbers of variable length, deflated, in Base64.
 */
final class Packed {
  private Packed() {}

  static final class Writer {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    /** A negative number is written as 0. */
    Writer number(long value) {
      long left = Math.max(0, value);
      for (; left > 127; left >>>= 7) {
        bytes.write((int) left | 128);
      }
      bytes.write((int) left);
      return this;
    }

    Writer text(String text) {
      return block(text.getBytes(StandardCharsets.UTF_8));
    }

    /** A reader can pass over it, and over whatever a later release adds to its end. */
    Writer block(Writer inner) {
      return block(inner.bytes.toByteArray());
    }

    private Writer block(byte[] block) {
      number(block.length).bytes.writeBytes(block);
      return this;
    }

    String pack() {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream out = new DeflaterOutputStream(packed)) {
        bytes.writeTo(out);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return Base64.getEncoder().encodeToString(packed.toByteArray());
    }
  }

  static final class Reader {
    private final ByteBuffer bytes;

    private Reader(ByteBuffer bytes) {
      this.bytes = bytes;
    }

    static Reader of(String packed) {
      try (InputStream in =
          new InflaterInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(packed)))) {
        return new Reader(ByteBuffer.wrap(in.readAllBytes()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    boolean hasMore() {
      return bytes.hasRemaining();
    }

    long number() {
      long value = 0;
      for (int shift = 0; ; shift += 7) {
        byte next = bytes.get();
        value |= (next & 127L) << shift;
        if (next >= 0) {
          return value;
        }
      }
    }

    String text() {
      byte[] text = new byte[(int) number()];
      bytes.get(text);
      return new String(text, StandardCharsets.UTF_8);
    }

    Reader block() {
      int length = (int) number();
      int start = bytes.position();
      bytes.position(start + length);
      return new Reader(bytes.slice(start, length));
    }
  }
}
