package dev.slidegate.internal.redis.script;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.text.Names;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/**
 * The Redis keys of one policy. A key's digest is the hash tag of all its names, so they live on
 * one node of a cluster. What a reset of the policy deletes starts with {@code prefix|v1|policy|},
 * and all else stands under the empty name, which no policy can have. Users' text is
 * percent-encoded wherever it could pose as a delimiter, a hash tag or a pattern.
 */
public final class KeyNames {
  private static final String FORMAT = "v1";
  private static final String SPECIAL = "%|{}*?[]\\";

  private final String counts;
  private final String rolling;
  private final String places;
  private final String resets;

  public KeyNames(String prefix, String policy, Algorithm algorithm) {
    counts = counts(prefix, policy);
    rolling = counts + Names.of(algorithm) + "|{";
    places = own(prefix) + "places|" + encode(policy) + "|{";
    resets = own(prefix) + "reset|" + encode(policy);
  }

  private static String counts(String prefix, String policy) {
    return encode(prefix) + '|' + FORMAT + '|' + encode(policy) + '|';
  }

  /** The events that have been sent for a key. They go with its counts. */
  public static String notices(String prefix, String policy, String digest) {
    return counts(prefix, policy) + "notices|{" + digest + '}';
  }

  /** How the names start that no reset of a policy deletes. */
  public static String own(String prefix) {
    return encode(prefix) + '|' + FORMAT + "||";
  }

  String of(Part part, String digest) {
    return switch (part) {
      case ROLLING -> rolling + digest + '}';
      case CALENDAR -> counts + "calendar|{" + digest + '}';
      case PLACES -> places + digest + '}';
    };
  }

  /** A bucket's record of its recent admissions. */
  String recent(String digest) {
    return rolling + digest + "}|recent";
  }

  /** When the key was last reset. */
  String resetTime(String digest) {
    return resets + "|{" + digest + '}';
  }

  /** When the whole policy was last reset. */
  public String resetTime() {
    return resets;
  }

  /** Matches the policy's counts under any algorithm, and no other keys. */
  public String pattern() {
    return counts + '*';
  }

  public static String encode(String text) {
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
