package dev.slidegate.internal.text;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * Short text that stands in for a key of which only a digest is kept. A store takes it for that
 * key. It starts with a mark that is drawn anew in every JVM, so no client can make one up.
 */
public final class KeyDigests {
  /** Longer keys are kept only as a digest. */
  public static final int MAX_PLAIN_LENGTH = 128;

  private static final int DIGEST_BYTES = 16;
  private static final String MARK =
      "(digest " + Long.toHexString(new SecureRandom().nextLong()) + ")";

  private KeyDigests() {}

  /** Has the mark drawn now. That reads a device, which a call on an event loop must not. */
  public static void prepare() {}

  /** The digest in the name of a key in Redis: half of the SHA-256 of its UTF-8, in hexadecimal. */
  public static String of(String key) {
    return isStandIn(key)
        ? key.substring(MARK.length())
        : hex(key.getBytes(StandardCharsets.UTF_8));
  }

  public static String standIn(String digest) {
    return MARK + digest;
  }

  public static boolean isStandIn(String key) {
    return key.startsWith(MARK);
  }

  /** A digest that tells apart even keys that are no valid Unicode. */
  static String ofChars(String key) {
    ByteBuffer chars = ByteBuffer.allocate(Character.BYTES * key.length());
    chars.asCharBuffer().put(key);
    return hex(chars.array());
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(Digests.sha256().digest(bytes), 0, DIGEST_BYTES);
  }

  /** The key itself, or a stand-in if it is long. */
  public static String shortened(String key) {
    return key.length() <= MAX_PLAIN_LENGTH ? key : standIn(ofChars(key));
  }
}
