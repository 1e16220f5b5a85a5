package dev.slidegate.internal.openapi;

import dev.slidegate.internal.http.route.PathSpelling;
import dev.slidegate.internal.http.route.RouteMatch;
import dev.slidegate.internal.http.route.RouteTable;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.PolicyDefinition;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.rule.Rules;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springdoc.core.customizers.GlobalOperationCustomizer;
import org.springframework.web.method.HandlerMethod;

/** Finds the policies that cover each operation, by its handler's annotations and by its path. */
public final class LimitedOperations implements GlobalOperationCustomizer, GlobalOpenApiCustomizer {
  private static final Pattern VARIABLE = Pattern.compile("\\{[^/]*?}");

  /** A pattern covers a template if it takes one of these for each variable. */
  private static final List<String> ANY_VALUES =
      List.of("zq", "97531", "97531eca-0000-4000-8000-000000000000");

  private final Rules rules;
  private final BiFunction<Method, Class<?>, List<Rule>> annotations;
  private final Supplier<RouteTable> routes;
  private final List<String> headers;

  public LimitedOperations(
      Rules rules,
      BiFunction<Method, Class<?>, List<Rule>> annotations,
      Supplier<RouteTable> routes,
      List<String> headers) {
    this.rules = rules;
    this.annotations = annotations;
    this.routes = routes;
    this.headers = headers;
  }

  @Override
  public Operation customize(Operation operation, HandlerMethod handler) {
    annotations
        .apply(handler.getMethod(), handler.getBeanType())
        .forEach(rule -> describe(operation, rule.policy()));
    return operation;
  }

  @Override
  public void customise(OpenAPI api) {
    if (api.getPaths() == null) {
      return;
    }
    RouteTable table = routes.get();
    api.getPaths()
        .forEach(
            (template, item) ->
                item.readOperationsMap()
                    .forEach(
                        (method, operation) ->
                            ANY_VALUES.stream()
                                .map(
                                    value ->
                                        PathSpelling.parseDecoded(
                                            VARIABLE.matcher(template).replaceAll(value)))
                                .flatMap(
                                    path ->
                                        table.match(method.name(), PathSpelling.of(path)).stream())
                                .filter(match -> match.reach() == RouteMatch.Reach.FULL)
                                .forEach(match -> describe(operation, match.rule().policy()))));
  }

  private void describe(Operation operation, Policy policy) {
    PolicyDefinition definition = rules.definition(policy);
    Limit limit = policy.settings().limit();
    boolean varies =
        definition.rule().lookup().limitFrom() != null || definition.rule().lookup().tier() != null;
    if (policy.settings().mode() != Mode.ENFORCE
        || definition.outbound() != null
        || (limit.isUnlimited() && !varies)) {
      return;
    }
    String sentence =
        "Rate limit `%s`: %s.%s"
            .formatted(
                policy.name(), LimitWords.of(limit), varies ? " Your own limit may differ." : "");
    if (limit.hasRates() || !limit.isAdaptive()) {
      RefusalResponses.add(operation, definition.refusal().status(), sentence, headers);
    }
    if (limit.isAdaptive()) {
      RefusalResponses.add(operation, 503, sentence, headers);
    }
  }
}
