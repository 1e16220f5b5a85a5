package dev.slidegate.replay.log;

import dev.slidegate.internal.text.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** One JSON object a line. Unless the user names a field, it has one of its usual names. */
final class JsonFormat {
  private static final String HEADER = "header:";
  private static final Map<String, List<String>> USUAL_NAMES =
      Map.of(
          "time", List.of("time", "timestamp", "@timestamp", "time_iso8601", "time_local"),
          "ip", List.of("ip", "remote_addr"),
          "request", List.of("request"),
          "method", List.of("method", "request_method"),
          "path", List.of("path", "request_uri", "uri"),
          "status", List.of("status"),
          "user", List.of("user", "remote_user"));

  /** Apart, so that a log with no JSON does not load the parser. */
  private static final class Parser {
    static final ObjectReader READER =
        JsonMapper.shared().reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  }

  /** A name with dots is either a field's whole name, or the way to a nested one. */
  private record Name(String whole, JsonPointer nested) {
    Name(String whole) {
      this(whole, JsonPointer.compile("/" + whole.replace('.', '/')));
    }
  }

  private final Timestamps timestamps = new Timestamps();
  private final Map<String, List<Name>> parts = new HashMap<>();
  private final Map<String, List<Name>> headers = new HashMap<>();

  JsonFormat(Fields fields) {
    USUAL_NAMES.forEach((part, names) -> parts.put(part, names.stream().map(Name::new).toList()));
    fields.headers().forEach(this::addUsualHeader);
    addUsualHeader(fields.forwardingHeader());
    fields.jsonNames().forEach(this::rename);
  }

  private void addUsualHeader(String header) {
    String variable = header.replace('-', '_');
    headers.put(header, List.of(new Name("http_" + variable), new Name(variable)));
  }

  private void rename(String typed, String name) {
    String part = typed.toLowerCase(Locale.ROOT);
    if (part.startsWith(HEADER)) {
      headers.put(part.substring(HEADER.length()), List.of(new Name(name)));
    } else if (parts.replace(part, List.of(new Name(name))) == null) {
      throw new LogException(
          "--field %s names no part of a request. %s A header is written header:<name>."
              .formatted(typed, Names.suggest(part, parts.keySet().stream().sorted().toList())));
    }
  }

  Request read(String line) throws UnreadableLine {
    JsonNode object;
    try {
      object = Parser.READER.readTree(line);
    } catch (JacksonException e) {
      throw new UnreadableLine("it is no whole JSON object");
    }
    String time = required(object, "time");
    String address = required(object, "ip");
    String whole = part(object, "request");
    RequestLine request = RequestLine.of(whole == null ? "" : whole, 0, length(whole));
    String method = part(object, "method");
    String path = part(object, "path");
    String status = part(object, "status");
    Map<String, String> found = new HashMap<>();
    headers.forEach((header, names) -> found.compute(header, (h, none) -> text(object, names)));
    return new Request(
        timestamps.epochMillis(time, 0, time.length()),
        address,
        method != null ? method : request.method(),
        request.target() != null || path == null ? request.target() : RequestLine.target(path),
        status == null ? 0 : status(status),
        part(object, "user"),
        Map.copyOf(found));
  }

  private static int length(@Nullable String text) {
    return text == null ? 0 : text.length();
  }

  private static int status(String text) throws UnreadableLine {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new UnreadableLine("its status is no number");
    }
  }

  private String required(JsonNode object, String part) throws UnreadableLine {
    String value = part(object, part);
    if (value == null) {
      throw new UnreadableLine("it has no " + part + "; name that with --field " + part + "=NAME");
    }
    return value;
  }

  private @Nullable String part(JsonNode object, String part) {
    return text(object, parts.getOrDefault(part, List.of()));
  }

  private static @Nullable String text(JsonNode object, List<Name> names) {
    for (Name name : names) {
      JsonNode node = object.has(name.whole) ? object.get(name.whole) : object.at(name.nested);
      JsonNode value = node.isArray() ? node.path(0) : node;
      String text =
          value.isBigDecimal() && Math.abs(value.decimalValue().scale()) < 20
              ? value.decimalValue().stripTrailingZeros().toPlainString()
              : value.asString("").strip();
      if (!text.isEmpty() && !text.equals("-")) {
        return text;
      }
    }
    return null;
  }
}
