package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.text.Digests;
import dev.slidegate.internal.text.Names;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/**
 * The Redis keys of one policy: {@code prefix|v1|policy|algorithm|{digest}}. Users' text is
 * percent-encoded wherever it could pose as a delimiter, a hash tag or a pattern.
 */
final class KeyNames {
  private static final String FORMAT = "v1";
  private static final String SPECIAL = "%|{}*?[]\\";
  private static final int DIGEST_BYTES = 16;

  private final String policyStart;
  private final String start;

  KeyNames(String prefix, String policy, Algorithm algorithm) {
    policyStart = encode(prefix) + '|' + FORMAT + '|' + encode(policy) + '|';
    start = policyStart + Names.of(algorithm) + "|{";
  }

  static String digest(String key) {
    byte[] hash = Digests.sha256().digest(key.getBytes(StandardCharsets.UTF_8));
    return HexFormat.of().formatHex(hash, 0, DIGEST_BYTES);
  }

  /** The digest is the hash tag, so all names with one digest live on one node of a cluster. */
  String name(String digest) {
    return start + digest + '}';
  }

  /** Matches the policy's keys under any algorithm, and no others. */
  String pattern() {
    return policyStart + '*';
  }

  private static String encode(String text) {
    StringBuilder encoded = new StringBuilder();
    for (byte unit : text.getBytes(StandardCharsets.UTF_8)) {
      if (unit > ' ' && unit < 0x7f && SPECIAL.indexOf(unit) < 0) {
        encoded.append((char) unit);
      } else {
        encoded.append('%').append(HexFormat.of().toHexDigits(unit));
      }
    }
    return encoded.toString();
  }
}
