package dev.slidegate.replay.log;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The Common and Combined formats. A virtual host may stand before the client, and a forwarding
 * header in the client's place or after the user agent. Anything further is ignored.
 */
final class CommonFormat {
  private final Timestamps timestamps = new Timestamps();
  private final Fields fields;

  /** The headers that stand in quotes after the size, in order. */
  private final List<String> quoted;

  CommonFormat(Fields fields) {
    this.fields = fields;
    this.quoted = List.of("referer", "user-agent", fields.forwardingHeader());
  }

  Request read(String line) throws UnreadableLine {
    // A user's name may hold brackets, but its quotes are escaped.
    int requestStart = line.indexOf('"') + 1;
    if (line.startsWith("\" [", requestStart)) {
      requestStart = line.indexOf('"', requestStart + 1) + 1; // Apache writes no name as "".
    }
    int timeEnd = requestStart - 3;
    int timeStart = line.startsWith("] ", timeEnd) ? line.lastIndexOf('[', timeEnd) + 1 : 0;
    if (timeStart < 3) {
      throw new UnreadableLine("it has no [time] between a client and a \"request\"");
    }
    long epochMillis = timestamps.epochMillis(line, timeStart, timeEnd);
    int requestEnd = closingQuote(line, requestStart);
    int status = requestEnd < 0 ? -1 : status(line, requestEnd + 2);
    if (status < 0) {
      throw new UnreadableLine("it has no status after the \"request\"");
    }
    RequestLine request = RequestLine.of(line, requestStart, requestEnd);

    int clientEnd = line.indexOf(" - ");
    if (clientEnd < 0 || clientEnd > timeStart) {
      clientEnd = line.indexOf(' ');
    }
    int clientStart = line.lastIndexOf(' ', clientEnd - 1) + 1;
    String address = value(line, clientStart, clientEnd);
    if (address == null) {
      throw new UnreadableLine("it has no client");
    }
    Map<String, String> headers = headers(line, requestEnd + 1);
    if (clientStart > 1 && line.charAt(clientStart - 2) == ',') {
      headers = with(headers, fields.forwardingHeader(), line.substring(0, clientStart - 2));
    }
    String user = value(line, line.indexOf(' ', clientEnd + 1) + 1, timeStart - 2);
    return new Request(
        epochMillis, address, request.method(), request.target(), status, user, headers);
  }

  private static int status(String line, int start) {
    int end = start + 3;
    if (end > line.length() || (end < line.length() && line.charAt(end) != ' ')) {
      return -1;
    }
    try {
      return Integer.parseInt(line, start, end, 10);
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  private Map<String, String> headers(String line, int from) {
    Map<String, String> headers = Map.of();
    int start = line.indexOf('"', from) + 1;
    for (int i = 0; i < quoted.size() && start > 0; i++) {
      int end = closingQuote(line, start);
      if (end < 0) {
        break;
      }
      if (i == quoted.size() - 1 || fields.headers().contains(quoted.get(i))) {
        headers = with(headers, quoted.get(i), value(line, start, end));
      }
      start = line.startsWith(" \"", end + 1) ? end + 3 : 0;
    }
    return headers;
  }

  private static Map<String, String> with(
      Map<String, String> headers, String name, @Nullable String value) {
    if (value == null) {
      return headers;
    }
    if (headers.isEmpty()) {
      return Map.of(name, value);
    }
    Map<String, String> more = new HashMap<>(headers);
    more.put(name, value);
    return Map.copyOf(more);
  }

  /** The next quote with no backslash of its own before it, or -1. */
  private static int closingQuote(String line, int from) {
    for (int quote = line.indexOf('"', from); quote >= 0; quote = line.indexOf('"', quote + 1)) {
      int backslashes = 0;
      while (line.charAt(quote - 1 - backslashes) == '\\') {
        backslashes++;
      }
      if (backslashes % 2 == 0) {
        return quote;
      }
    }
    return -1;
  }

  private static @Nullable String value(String line, int start, int end) {
    boolean absent =
        end <= start
            || (end == start + 1 && line.charAt(start) == '-')
            || (end == start + 2 && line.startsWith("\"\"", start));
    return absent ? null : line.substring(start, end);
  }
}
