package dev.slidegate.internal.http;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ways in which forwarding headers spell a hop. */
final class ForwardedHops {
  private static final Pattern FOR = Pattern.compile("(?i)(?:^|;)\\s*for\\s*=([^;]*)");
  private static final Pattern WITH_PORT =
      Pattern.compile("\\[([^\\]]*)\\](?::[\\w.-]+)?|([^:]*):[\\w.-]+");

  /** An IPv6 address with a port and no brackets, where a last group could not be meant. */
  private static final Pattern BARE_WITH_PORT =
      Pattern.compile("((?:\\p{XDigit}+:){7}\\p{XDigit}+):\\d+|(.*):\\d{5}");

  /** For a header that always has a port. */
  private static final Pattern LAST_PORT = Pattern.compile(":\\d+\\s*$|[\\[\\]\\s]");

  private ForwardedHops() {}

  /** The part of one of a header's elements that names the hop. */
  static String node(String header, String element) {
    if (header.equalsIgnoreCase("Forwarded")) {
      Matcher parameter = FOR.matcher(element);
      return parameter.find() ? parameter.group(1) : "";
    }
    return header.equalsIgnoreCase("CloudFront-Viewer-Address")
        ? LAST_PORT.matcher(element).replaceAll("")
        : element;
  }

  /** A node without port, brackets or quotes. */
  static String host(String node) {
    String bare = node.replace("\"", "").strip();
    if (bare.indexOf(':') < 0 && !bare.startsWith("[")) {
      return bare;
    }
    Matcher withPort = WITH_PORT.matcher(bare);
    if (!withPort.matches() && !withPort.usePattern(BARE_WITH_PORT).matches()) {
      return bare;
    }
    return withPort.group(1) != null ? withPort.group(1) : withPort.group(2);
  }
}
