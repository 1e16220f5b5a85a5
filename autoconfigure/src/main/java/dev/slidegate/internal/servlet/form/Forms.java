package dev.slidegate.internal.servlet.form;

import dev.slidegate.internal.http.route.RouteMatch;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.env.PropertyResolver;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.unit.DataSize;
import org.springframework.web.util.WebUtils;

/** Keeps the body of a form where a policy may read one of its fields, and of no other. */
public final class Forms {
  private static final Pattern READS_FIELDS = Pattern.compile("(?i)param\\s*:|#request");

  private final int maxBytes;
  private final int maxFields;
  private final Rules rules;
  private final SingletonSupplier<Boolean> readOnAnyPath =
      SingletonSupplier.of(this::isReadOnAnyPath);

  /** The largest form that the server would parse is the largest that is kept in its place. */
  public Forms(Rules rules, PropertyResolver properties) {
    this.rules = rules;
    this.maxBytes =
        bounded(
            DataSize.parse(
                    firstOf(
                            properties,
                            "2MB",
                            "server.tomcat.max-http-form-post-size",
                            "server.jetty.max-http-form-post-size")
                        .toUpperCase(Locale.ROOT))
                .toBytes());
    this.maxFields =
        bounded(
            Long.parseLong(
                firstOf(
                    properties,
                    "10000",
                    "server.tomcat.max-parameter-count",
                    "server.jetty.max-form-keys")));
  }

  private static String firstOf(PropertyResolver properties, String otherwise, String... names) {
    return Stream.of(names)
        .map(properties::getProperty)
        .filter(StringUtils::hasText)
        .findFirst()
        .orElse(otherwise)
        .strip();
  }

  /** A negative limit is none. */
  private static int bounded(long limit) {
    return (int) Math.min(limit < 0 ? Long.MAX_VALUE : limit, Integer.MAX_VALUE - 8);
  }

  /** Wraps a form that one of these policies may read, or an annotation further on. */
  public HttpServletRequest keep(HttpServletRequest request, List<RouteMatch> matches) {
    return isUnwrappedForm(request)
            && rules.registry().catalogue().isEnabled()
            && (readOnAnyPath.obtain()
                || matches.stream().anyMatch(match -> readsFields(match.rule().policy())))
        ? new FormRequest(request, maxBytes, maxFields)
        : request;
  }

  private static boolean isUnwrappedForm(HttpServletRequest request) {
    return "POST".equals(request.getMethod())
        && StringUtils.startsWithIgnoreCase(
            request.getContentType(), MediaType.APPLICATION_FORM_URLENCODED_VALUE)
        && WebUtils.getNativeRequest(request, FormRequest.class) == null;
  }

  /** An annotation that names a policy may give it a key of its own. */
  private boolean isReadOnAnyPath() {
    return rules.registry().catalogue().all().stream()
        .filter(policy -> rules.definition(policy).route() == null)
        .filter(
            policy ->
                rules.outboundRoutes().stream()
                    .noneMatch(routed -> routed.rule().policy() == policy))
        .anyMatch(
            policy ->
                readsFields(policy)
                    || (rules.inlineLimit(policy) == null && !rules.appliesTo(policy).isEmpty()));
  }

  private boolean readsFields(Policy policy) {
    return rules
        .definition(policy)
        .rule()
        .settings()
        .anyMatch(setting -> READS_FIELDS.matcher(setting.text()).find());
  }
}
