package dev.slidegate.internal.key;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.HttpExchange;
import dev.slidegate.internal.call.KeySource;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.Texts;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Who is counted: one part or several, each read from the call.
 *
 * <p>A part that is missing stands for the client's address behind a mark. A value that itself
 * starts with the mark gets it once more with a backslash, so it cannot pose as anyone's fallback.
 */
public final class KeyForm {
  public static final KeyForm GLOBAL = new KeyForm(List.of(part("global")));

  private static final String MISSING = Policy.NO_KEY;
  private static final List<String> FORMS =
      List.of(
          "global",
          "ip",
          "principal",
          "method",
          "path",
          "path:<variable>",
          "header:<name>",
          "param:<name>",
          "claim:<name>",
          "host",
          "route");
  private static final boolean OAUTH2_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.security.oauth2.core.ClaimAccessor", KeyForm.class.getClassLoader());

  private final Part[] parts;
  private final boolean secret;

  private enum Kind {
    GLOBAL(null),
    ADDRESS(KeySource.ADDRESS),
    HOST(KeySource.HTTP),
    ROUTE(KeySource.HTTP),
    OPEN(KeySource.HTTP),
    PARAM(KeySource.HTTP),
    HEADER(KeySource.HEADER),
    USER(KeySource.USER),
    CLAIM(KeySource.USER),
    /** What an expression reads is its own affair. */
    EXPRESSION(null);

    final @Nullable KeySource source;

    Kind(@Nullable KeySource source) {
      this.source = source;
    }
  }

  private record Part(
      Kind kind, Function<Call, @Nullable String> reader, @Nullable String pathVariable) {}

  private KeyForm(List<Part> parts) {
    this.parts = parts.toArray(Part[]::new);
    this.secret =
        parts.stream()
            .anyMatch(
                part ->
                    part.kind == Kind.PARAM
                        || part.kind == Kind.HEADER
                        || part.kind == Kind.CLAIM
                        || part.kind == Kind.EXPRESSION);
  }

  public static KeyForm parse(String text, Expressions expressions, Variables variables) {
    if (isExpression(text)) {
      return new KeyForm(
          List.of(new Part(Kind.EXPRESSION, expressions.parse(text, variables)::text, null)));
    }
    KeyForm form = new KeyForm(Arrays.stream(text.split("\\+", -1)).map(KeyForm::part).toList());
    if (form.has(Kind.HOST) && !variables.mayBeOutbound()) {
      throw new SettingException(
          "has host, which only a policy with hosts can count by",
          "For the host that a client asks for, write header:Host.");
    }
    if (form.has(Kind.ROUTE) && !variables.mayBeOutbound()) {
      throw new SettingException(
          "has route, which only a policy with hosts can count by",
          "Give each route of your own a policy with its paths, or count by method + path.");
    }
    return form;
  }

  public static boolean isExpression(String text) {
    return text.contains("#") || text.contains("@");
  }

  public static boolean mentionsPrincipal(String text) {
    return isExpression(text)
        ? text.toLowerCase(Locale.ROOT).matches("(?s).*(principal|remoteuser|userinrole).*")
        : Arrays.stream(text.split("\\+", -1))
            .anyMatch(part -> part.matches("(?is)\\s*(principal\\s*|claim\\s*:.*)"));
  }

  /** The text under which a client that lacks the key is counted. */
  public static String missingFrom(String client) {
    return MISSING + " " + client;
  }

  private static Part part(String text) {
    String[] formAndName = text.split(":", 2);
    String form = formAndName[0].strip().toLowerCase(Locale.ROOT);
    String name = formAndName.length == 2 ? formAndName[1].strip() : "";
    return switch (name.isEmpty() ? text.strip().toLowerCase(Locale.ROOT) : form + ":<>") {
      case "global" -> new Part(Kind.GLOBAL, call -> "global", null);
      case "ip" -> new Part(Kind.ADDRESS, Call::client, null);
      case "principal" -> new Part(Kind.USER, call -> Texts.of(call.principal()), null);
      case "claim:<>" -> claim(name);
      case "method" -> fromRequest(Kind.OPEN, HttpExchange::method);
      case "host" -> fromRequest(Kind.HOST, HttpExchange::host);
      case "route" -> fromRequest(Kind.ROUTE, HttpExchange::route);
      case "path" -> fromRequest(Kind.OPEN, HttpExchange::path);
      case "path:<>" -> new Part(Kind.OPEN, call -> call.pathVariable(name), name);
      case "header:<>" -> header(name);
      case "param:<>" -> param(name);
      default ->
          throw new SettingException(
              "has the unknown key form " + SettingException.quote(text.strip()),
              Names.suggest(name.isEmpty() ? form : form + ":<name>", FORMS)
                  + " Join several with +, or write an expression with # or @.");
    };
  }

  /** Returns the text if it can be a header's name. */
  public static String headerName(String text) {
    requireName(text, "[\\w!$%&*.^`|~-]+");
    return text;
  }

  private static Part header(String text) {
    String name = headerName(text);
    return new Part(
        Kind.HEADER, call -> call.exchange() == null ? null : call.exchange().header(name), null);
  }

  private static Part param(String name) {
    requireName(name, "[^\\s,\"'<>{}]+");
    return fromRequest(Kind.PARAM, exchange -> exchange.param(name));
  }

  private static Part claim(String name) {
    requireName(name, "[^\\s,\"'<>{}]+");
    if (!OAUTH2_PRESENT) {
      throw new SettingException(
          "reads a claim, but the application has no OAuth 2 support",
          "Add Spring Security's resource server or OAuth 2 client, or count by principal.");
    }
    return new Part(Kind.CLAIM, call -> Texts.of(Claims.of(call.principal(), name)), null);
  }

  private static void requireName(String name, String pattern) {
    if (!name.matches(pattern)) {
      throw new SettingException(
          "has " + SettingException.quote(name) + " where one name belongs",
          "Write the bare name, such as X-API-Key, and join several keys with +.");
    }
  }

  private static Part fromRequest(Kind kind, Function<HttpExchange, @Nullable String> reader) {
    return new Part(
        kind,
        call -> call.exchange() instanceof HttpExchange http ? reader.apply(http) : null,
        null);
  }

  public String of(Call call) {
    if (parts.length == 1) {
      return text(parts[0], call);
    }
    StringJoiner joined = new StringJoiner("|");
    for (Part part : parts) {
      joined.add(text(part, call).replace("\\", "\\\\").replace("|", "\\|"));
    }
    return joined.toString();
  }

  private static String text(Part part, Call call) {
    String value = part.reader.apply(call);
    if (value == null || value.isBlank()) {
      String client = call.client();
      return client == null ? MISSING : missingFrom(client);
    }
    return value.startsWith(MISSING) ? MISSING + "\\" + value : value;
  }

  /** Whether a key that this gave outside a request has a part with no value. */
  public boolean lacksPart(String key) {
    return parts.length == 1 ? key.equals(MISSING) : key.contains(MISSING);
  }

  public boolean isSecret() {
    return secret;
  }

  public boolean isGlobal() {
    return parts.length == 1 && parts[0].kind == Kind.GLOBAL;
  }

  public boolean isAddress() {
    return parts.length == 1 && parts[0].kind == Kind.ADDRESS;
  }

  public boolean usesAddress() {
    return has(Kind.ADDRESS);
  }

  private boolean has(Kind kind) {
    return Arrays.stream(parts).anyMatch(part -> part.kind == kind);
  }

  /** Whether the key reads nothing but these. */
  public boolean isSuppliedBy(Set<KeySource> sources) {
    return Arrays.stream(parts)
        .allMatch(part -> part.kind.source == null || sources.contains(part.kind.source));
  }

  /** A path variable of this key that the pattern does not capture, if there is one. */
  public @Nullable String variableMissingFrom(String pattern) {
    return Arrays.stream(parts)
        .map(Part::pathVariable)
        .filter(
            name -> name != null && !pattern.matches(".*\\{\\*?" + Pattern.quote(name) + "[:}].*"))
        .findFirst()
        .orElse(null);
  }
}
