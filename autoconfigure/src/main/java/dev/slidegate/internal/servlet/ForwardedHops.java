package dev.slidegate.internal.servlet;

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

  private ForwardedHops() {}

  /**
   * Returns the hops of all the header's lines, nearest first. It splits at every comma, even
   * between quotes, so that a quote which the client left open cannot swallow a proxy's entry.
   */
  static List<String> nearestFirst(String header, List<String> lines) {
    boolean standard = header.equalsIgnoreCase("Forwarded");
    String all = String.join(",", lines);
    List<String> hops = new ArrayList<>();
    for (int end = all.length(); end > 0 && hops.size() < MAX_HOPS; ) {
      int comma = all.lastIndexOf(',', end - 1);
      String element = all.substring(comma + 1, end);
      if (!element.isBlank()) {
        hops.add(host(standard ? forParameter(element) : element));
      }
      end = comma;
    }
    return hops;
  }

  private static String forParameter(String element) {
    Matcher parameter = FOR.matcher(element);
    return parameter.find() ? parameter.group(1) : "";
  }

  static String host(String node) {
    String bare = node.replace("\"", "").strip();
    Matcher withPort = WITH_PORT.matcher(bare);
    if (!withPort.matches()) {
      return bare;
    }
    return withPort.group(1) != null ? withPort.group(1) : withPort.group(2);
  }
}
