package dev.slidegate.internal.http;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a forwarding header into its hops, each without port, brackets or quotes. */
final class ForwardedHops {
  /** No real chain is this long, and only its right end is ever believed. */
  private static final int MAX_HOPS = 64;

  private static final Pattern FOR = Pattern.compile("(?i)(?:^|;)\\s*for\\s*=([^;]*)");
  private static final Pattern WITH_PORT =
      Pattern.compile("\\[([^\\]]*)\\](?::[\\w.-]+)?|([^:]*):[\\w.-]+");

  /** An IPv6 address with a port and no brackets, where a last group could not be meant. */
  private static final Pattern BARE_WITH_PORT =
      Pattern.compile("((?:\\p{XDigit}+:){7}\\p{XDigit}+):\\d+|(.*):\\d{5}");

  private ForwardedHops() {}

  /**
   * Returns the hops of all the header's lines, nearest first. It splits at every comma, even
   * between quotes, so that a quote which the client left open cannot swallow a proxy's entry.
   */
  static List<String> nearestFirst(String header, List<String> lines) {
    boolean standard = header.equalsIgnoreCase("Forwarded");
    boolean alwaysWithPort = header.equalsIgnoreCase("CloudFront-Viewer-Address");
    String all = String.join(",", lines);
    List<String> hops = new ArrayList<>();
    for (int end = all.length(); end > 0 && hops.size() < MAX_HOPS; ) {
      int comma = all.lastIndexOf(',', end - 1);
      String element = all.substring(comma + 1, end);
      if (!element.isBlank()) {
        hops.add(
            alwaysWithPort
                ? withoutPort(element)
                : host(standard ? forParameter(element) : element));
      }
      end = comma;
    }
    return hops;
  }

  private static String forParameter(String element) {
    Matcher parameter = FOR.matcher(element);
    return parameter.find() ? parameter.group(1) : "";
  }

  private static String withoutPort(String node) {
    return node.replaceFirst(":\\d+\\s*$", "").replaceAll("[\\[\\]\\s]", "");
  }

  static String host(String node) {
    String bare = node.replace("\"", "").strip();
    Matcher withPort = WITH_PORT.matcher(bare);
    if (!withPort.matches() && !withPort.usePattern(BARE_WITH_PORT).matches()) {
      return bare;
    }
    return withPort.group(1) != null ? withPort.group(1) : withPort.group(2);
  }
}
