package dev.slidegate.internal.key;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.Texts;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who is counted: one part or several, each read from the call.
 *
 * <p>A part that is missing stands for the client's address behind a mark. A value that itself
 * starts with the mark gets it once more with a backslash, so it cannot pose as anyone's fallback.
 */
public final class KeyForm {
  public static final KeyForm GLOBAL = new KeyForm(List.of(part("global")));

  private static final String MISSING = Limiter.NO_KEY;
  private static final List<String> FORMS =
      List.of(
          "global", "ip", "principal", "path", "path:<variable>", "header:<name>", "param:<name>");

  private final Part[] parts;
  private final boolean secret;

  private enum Kind {
    GLOBAL,
    ADDRESS,
    OPEN,
    SECRET,
    EXPRESSION
  }

  private record Part(
      Kind kind, Function<Call, @Nullable String> reader, @Nullable String pathVariable) {}

  private KeyForm(List<Part> parts) {
    this.parts = parts.toArray(Part[]::new);
    this.secret =
        parts.stream().anyMatch(part -> part.kind == Kind.SECRET || part.kind == Kind.EXPRESSION);
  }

  public static KeyForm parse(String text, Expressions expressions, Variables variables) {
    if (isExpression(text)) {
      return new KeyForm(
          List.of(new Part(Kind.EXPRESSION, expressions.parse(text, variables)::text, null)));
    }
    return new KeyForm(Arrays.stream(text.split("\\+", -1)).map(KeyForm::part).toList());
  }

  public static boolean isExpression(String text) {
    return text.contains("#") || text.contains("@");
  }

  public static boolean mentionsPrincipal(String text) {
    return isExpression(text)
        ? text.toLowerCase(Locale.ROOT).matches("(?s).*(principal|remoteuser|userinrole).*")
        : Arrays.stream(text.split("\\+", -1))
            .anyMatch(part -> part.strip().equalsIgnoreCase("principal"));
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
      case "ip" -> fromRequest(Kind.ADDRESS, Exchange::client, null);
      case "principal" -> fromRequest(Kind.OPEN, exchange -> Texts.of(exchange.principal()), null);
      case "path" -> fromRequest(Kind.OPEN, Exchange::path, null);
      case "path:<>" -> fromRequest(Kind.OPEN, exchange -> exchange.pathVariable(name), name);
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
    return fromRequest(Kind.SECRET, exchange -> exchange.header(name), null);
  }

  private static Part param(String name) {
    requireName(name, "[^\\s,\"'<>{}]+");
    return fromRequest(Kind.SECRET, exchange -> exchange.param(name), null);
  }

  private static void requireName(String name, String pattern) {
    if (!name.matches(pattern)) {
      throw new SettingException(
          "has " + SettingException.quote(name) + " where one name belongs",
          "Write the bare name, such as X-API-Key, and join several keys with +.");
    }
  }

  private static Part fromRequest(
      Kind kind, Function<Exchange, @Nullable String> reader, @Nullable String pathVariable) {
    return new Part(
        kind, call -> call.exchange() == null ? null : reader.apply(call.exchange()), pathVariable);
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
      return call.exchange() == null ? MISSING : missingFrom(call.exchange().client());
    }
    return value.startsWith(MISSING) ? MISSING + "\\" + value : value;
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
    return Arrays.stream(parts).anyMatch(part -> part.kind == Kind.ADDRESS);
  }

  /** Whether one of the named forms needs a request. What an expression needs is its own affair. */
  public boolean readsRequest() {
    return Arrays.stream(parts)
        .anyMatch(part -> part.kind != Kind.GLOBAL && part.kind != Kind.EXPRESSION);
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
