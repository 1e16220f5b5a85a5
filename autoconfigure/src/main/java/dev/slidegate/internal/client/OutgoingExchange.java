package dev.slidegate.internal.client;

import dev.slidegate.internal.call.HttpExchange;
import dev.slidegate.internal.http.route.PathSpelling;
import dev.slidegate.internal.rule.HostPattern;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;
import org.springframework.web.util.pattern.PathPattern;

/** A request that the application sends, as keys and expressions see it. */
final class OutgoingExchange implements HttpExchange {
  /** {@link URI} finds no host in a name with an underscore, though clients call it. */
  private static final Pattern AUTHORITY = Pattern.compile("(?s)(?:.*@)?(.*?)(?::(\\d{0,9}))?");

  private static final Pattern AROUND_PATH = Pattern.compile("(?s)^[^/]*//[^/?#]*|[?#].*");

  private final Object request;
  private final HttpMethod method;
  private final URI uri;
  private final HttpHeaders headers;
  private final @Nullable Object template;
  private final String host;
  private final int port;
  private volatile @Nullable Object response;

  /** Takes the URI template too, if the client tells it. */
  OutgoingExchange(
      Object request, HttpMethod method, URI uri, HttpHeaders headers, @Nullable Object template) {
    this.request = request;
    this.method = method;
    this.uri = uri;
    this.headers = headers;
    this.template = template;
    Matcher authority = AUTHORITY.matcher(Objects.requireNonNullElse(uri.getAuthority(), ""));
    this.host = authority.matches() ? HostPattern.normalize(authority.group(1)) : "";
    int usualPort =
        "https".equalsIgnoreCase(uri.getScheme()) || "wss".equalsIgnoreCase(uri.getScheme())
            ? 443
            : 80;
    this.port =
        StringUtils.hasLength(authority.group(2))
            ? Integer.parseInt(authority.group(2))
            : usualPort;
  }

  /**
   * A policy's pattern stands in for a missing template. The path would give each id its own limit.
   */
  OutgoingExchange under(PathPattern pattern) {
    return template != null
        ? this
        : new OutgoingExchange(request, method, uri, headers, pattern.getPatternString());
  }

  boolean goesTo(HostPattern pattern) {
    return pattern.matches(host, port);
  }

  List<PathSpelling> spellings() {
    return PathSpelling.of(
        PathContainer.parsePath(StringUtils.hasLength(uri.getRawPath()) ? uri.getRawPath() : "/"));
  }

  void answered(Object answer) {
    response = answer;
  }

  @Override
  public Object request() {
    return request;
  }

  @Override
  public @Nullable Object response() {
    return response;
  }

  /** Requests that lack their key share one for each host. */
  @Override
  public String client() {
    return host;
  }

  @Override
  public String method() {
    return method.name();
  }

  @Override
  public String host() {
    return host;
  }

  @Override
  public @Nullable String route() {
    return template == null
        ? null
        : method.name()
            + " /"
            + StringUtils.trimLeadingCharacter(
                AROUND_PATH.matcher(template.toString()).replaceAll(""), '/');
  }

  @Override
  public @Nullable String header(String name) {
    return headers.getFirst(name);
  }

  @Override
  public @Nullable String param(String name) {
    for (String pair : StringUtils.tokenizeToStringArray(uri.getRawQuery(), "&")) {
      String[] nameAndValue = pair.split("=", 2);
      if (nameAndValue.length == 2 && decode(nameAndValue[0]).equals(name)) {
        return decode(nameAndValue[1]).strip();
      }
    }
    return null;
  }

  private static String decode(String text) {
    return URLDecoder.decode(text, StandardCharsets.UTF_8);
  }

  @Override
  public String path() {
    List<PathSpelling> spellings = spellings();
    return spellings.get(spellings.size() - 1).decoded();
  }
}
