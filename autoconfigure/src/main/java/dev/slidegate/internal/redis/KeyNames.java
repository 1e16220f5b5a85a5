package dev.slidegate.internal.redis;

import dev.slidegate.internal.fleet.Operation;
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
final class KeyNames {
  private static final String FORMAT = "v1";
  private static final String SPECIAL = "%|{}*?[]\\";

  private final String counts;
  private final String rolling;
  private final String calendar;
  private final String notices;
  private final String places;
  private final String resets;

  KeyNames(String prefix, String policy, Algorithm algorithm) {
    counts = counts(prefix, policy);
    rolling = counts + Names.of(algorithm) + "|{";
    calendar = counts + "calendar|{";
    notices = counts + "notices|{";
    places = own(prefix) + "places|" + encode(policy) + "|{";
    resets = own(prefix) + "reset|" + encode(policy);
  }

  private static String counts(String prefix, String policy) {
    return encode(prefix) + '|' + FORMAT + '|' + encode(policy) + '|';
  }

  /** Matches the counts of all policies, and the keys that belong to none. */
  static String everything(String prefix) {
    return encode(prefix) + '|' + FORMAT + "|*";
  }

  /** How the names start that no reset of a policy deletes. */
  static String own(String prefix) {
    return encode(prefix) + '|' + FORMAT + "||";
  }

  String of(Part part, Operation operation) {
    String start =
        switch (part) {
          case ROLLING -> rolling;
          case CALENDAR -> calendar;
          case PLACES -> places;
          case NOTICES -> notices;
        };
    return part == Part.NOTICES || operation.part().isEmpty()
        ? start + operation.digest() + '}'
        : start + operation.digest() + "}|" + operation.part();
  }

  /** A bucket's record of its recent admissions. */
  String recent(Operation operation) {
    return of(Part.ROLLING, operation) + "|recent";
  }

  /** When the key was last reset. */
  String resetTime(String digest) {
    return resets + "|{" + digest + '}';
  }

  /** When the whole policy was last reset. */
  String resetTime() {
    return resets;
  }

  /** Matches the policy's counts under any algorithm, and no other keys. */
  String pattern() {
    return counts + '*';
  }

  static String encode(String text) {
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

  /** The name by which a proxy finds the server of all of a key's state. */
  String route(String digest) {
    return rolling + digest + '}';
  }
}
