package dev.slidegate.internal.rule;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What a policy has whose limit is the application's own, and not its caller's.
 *
 * @param hosts whose requests it paces; none if annotations or code apply it
 * @param route which of those requests
 * @param maxPause the longest that an answer may pause a key
 */
public record OutboundSettings(List<HostPattern> hosts, Route route, Duration maxPause) {

  @Override
  public String toString() {
    return "requests to "
        + hosts.stream().map(HostPattern::toString).collect(Collectors.joining(", "))
        + (route.toString().equals("/**") ? "" : " (" + route + ")");
  }
}
