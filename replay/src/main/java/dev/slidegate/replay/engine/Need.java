package dev.slidegate.replay.engine;

import dev.slidegate.internal.config.SlidegateProperties;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.replay.log.Request;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something that a policy reads, and that a log may lack.
 *
 * @param logged whether a request has it, or null if no log does
 * @param header its name in lower case, if it is a header
 */
record Need(String what, @Nullable Predicate<Request> logged, @Nullable String header) {
  static final Need PATH = inLog("the path", request -> request.target() != null);

  private static final Need METHOD = inLog("the method", request -> request.method() != null);
  private static final Need STATUS = inLog("the status", request -> request.status() != 0);
  private static final Need USER = inLog("the signed-in user", request -> request.user() != null);

  private static final List<String> KEY_FORMS = List.of("key", "shareBy");
  private static final List<String> EXPRESSIONS =
      List.of(
          "cost",
          "finalCost",
          "condition",
          "count",
          "tier",
          "limitFrom",
          "zone",
          "billingDay",
          "weight");

  /**
   * Quoted text, which is passed over; a bean; or a variable and the member that is asked of it.
   */
  private static final Pattern REFERENCE =
      Pattern.compile(
          "'[^']*'|\"[^\"]*\"|(@'?[\\w.]+?\\b'?)|#(\\w+)(?:\\??\\.(\\w+)(?:\\(\\s*['\"]([^'\"]+)['\"]\\s*\\))?)?");

  private static Need inLog(String what, Predicate<Request> logged) {
    return new Need(what, logged, null);
  }

  private static Need never(String what) {
    return new Need(what, null, null);
  }

  static List<Need> of(SlidegateProperties.Policy policy) {
    Map<String, @Nullable Object> settings = Records.components(policy);
    boolean places =
        Stream.concat(Stream.ofNullable(policy.limit()), policy.tiers().values().stream())
            .anyMatch(limit -> limit.toLowerCase(Locale.ROOT).contains("concurrent"));
    return Stream.of(
            when(places, never("the time for which each call ran")),
            when(Boolean.TRUE.equals(settings.get("credits")), never("each key's prepaid balance")),
            when(!policy.methods().isEmpty(), METHOD),
            when("failures".equalsIgnoreCase(policy.count()), STATUS),
            texts(settings, KEY_FORMS).flatMap(Need::ofKey),
            texts(settings, EXPRESSIONS).flatMap(Need::ofExpression))
        .flatMap(needs -> needs)
        .toList();
  }

  private static Stream<Need> when(boolean needed, Need need) {
    return needed ? Stream.of(need) : Stream.empty();
  }

  private static Stream<String> texts(Map<String, @Nullable Object> settings, List<String> names) {
    return names.stream()
        .flatMap(name -> Stream.ofNullable(settings.get(name)))
        .map(Object::toString);
  }

  private static Stream<Need> ofKey(String key) {
    return KeyForm.isExpression(key)
        ? ofExpression(key)
        : Arrays.stream(key.split("\\+", -1)).flatMap(Need::ofKeyPart);
  }

  private static Stream<Need> ofKeyPart(String part) {
    String[] formAndName = part.split(":", 2);
    String name = formAndName.length == 2 ? formAndName[1].strip() : "";
    return switch (formAndName[0].strip().toLowerCase(Locale.ROOT)) {
      case "principal" -> Stream.of(USER);
      case "claim" -> Stream.of(never("the claim " + name));
      case "header" -> Stream.of(header(name));
      case "param" -> Stream.of(parameter(name));
      case "method" -> Stream.of(METHOD);
      case "path" -> Stream.of(PATH);
      default -> Stream.empty();
    };
  }

  private static Stream<Need> ofExpression(String expression) {
    return REFERENCE.matcher(expression).results().flatMap(Need::ofReference);
  }

  private static Stream<Need> ofReference(MatchResult reference) {
    if (reference.group(1) != null) {
      return Stream.of(never("the bean " + reference.group(1)));
    }
    String member = reference.group(3) == null ? "" : reference.group(3);
    String argument = reference.group(4);
    Need unknown = never(reference.group());
    return switch (reference.group(2) == null ? "" : reference.group(2)) {
      case "status" -> Stream.of(STATUS);
      case "principal" -> Stream.of(member.matches("|name|getName") ? USER : unknown);
      case "response", "result", "exception" -> Stream.of(unknown);
      case "request" ->
          Stream.of(
              switch (member) {
                case "method", "getMethod" -> METHOD;
                case "requestURI", "getRequestURI", "queryString", "getQueryString" -> PATH;
                case "getHeader" -> argument == null ? unknown : header(argument);
                case "getParameter" -> argument == null ? unknown : parameter(argument);
                default -> unknown;
              });
      default -> Stream.empty();
    };
  }

  private static Need header(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return new Need("the header " + name, request -> request.headers().containsKey(lower), lower);
  }

  private static Need parameter(String name) {
    return inLog(
        "the parameter " + name, request -> new RequestView(request).getParameter(name) != null);
  }

  /** Why it is not met by a log that starts with these requests, or null if it is. */
  @Nullable String lackIn(List<Request> sample) {
    if (logged == null) {
      return "it needs " + what + ", which a log cannot give";
    }
    if (sample.stream().anyMatch(logged)) {
      return null;
    }
    return sample.size() < Engine.SAMPLE_SIZE
        ? "it needs " + what + ", which the log does not have"
        : String.format(
            Locale.ROOT, "it needs %s, which none of the first %,d lines has", what, sample.size());
  }
}
