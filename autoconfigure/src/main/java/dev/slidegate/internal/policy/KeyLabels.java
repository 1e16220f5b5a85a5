package dev.slidegate.internal.policy;

import dev.slidegate.internal.text.Digests;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * How a key is shown to operators. A secret key shows a short digest and, if it is long enough to
 * give nothing away, its last four characters. The digest is salted anew at each start, so a guess
 * at a user name can be checked only by asking the endpoint.
 */
public final class KeyLabels {
  private static final int MAX_PLAIN_LENGTH = 128;
  private static final int MIN_LENGTH_TO_SHOW_END = 16;

  private final byte[] salt = new byte[16];

  KeyLabels() {
    new SecureRandom().nextBytes(salt);
  }

  public String of(String key, boolean secret) {
    if (secret) {
      String end =
          key.length() < MIN_LENGTH_TO_SHOW_END
              ? ""
              : key.substring(key.offsetByCodePoints(key.length(), -4));
      return "***" + end + " #" + digest(key);
    }
    return key.codePointCount(0, key.length()) <= MAX_PLAIN_LENGTH
        ? key
        : key.substring(0, key.offsetByCodePoints(0, MAX_PLAIN_LENGTH)) + "... #" + digest(key);
  }

  private String digest(String key) {
    MessageDigest sha = Digests.sha256();
    sha.update(salt);
    return HexFormat.of().formatHex(sha.digest(key.getBytes(StandardCharsets.UTF_8)), 0, 4);
  }
}
