package dev.slidegate.internal.policy;

import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.text.KeyDigests;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * How a key is shown to operators. A secret key shows a short digest and, if it is long enough to
 * give nothing away, its last four characters. The digest is keyed by a secret that all instances
 * share, so a label is the same on each, and no use for testing guesses.
 */
public final class KeyLabels {
  private static final int MIN_LENGTH_TO_SHOW_END = 16;
  private static final String HMAC = "HmacSHA256";

  private final SharedState state;

  KeyLabels(SharedState state) {
    this.state = state;
  }

  public String of(String key, boolean secret) {
    if (secret) {
      String end =
          key.length() < MIN_LENGTH_TO_SHOW_END
              ? ""
              : key.substring(key.offsetByCodePoints(key.length(), -4));
      return "***" + end + " #" + digest(key);
    }
    int most = KeyDigests.MAX_PLAIN_LENGTH;
    return key.codePointCount(0, key.length()) <= most
        ? key
        : key.substring(0, key.offsetByCodePoints(0, most)) + "... #" + digest(key);
  }

  /** Text of bounded length that the store takes for the key. */
  String compact(String key) {
    return key.length() <= KeyDigests.MAX_PLAIN_LENGTH ? key : state.keyOf(state.id(key));
  }

  private String digest(String key) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(state.labelSecret(), HMAC));
      return HexFormat.of().formatHex(mac.doFinal(key.getBytes(StandardCharsets.UTF_8)), 0, 4);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JVM has " + HMAC, e);
    }
  }
}
