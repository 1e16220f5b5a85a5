package dev.slidegate.internal.graphql;

import dev.slidegate.internal.http.Refusal;
import dev.slidegate.internal.http.RemoteCalls;
import dev.slidegate.internal.rule.InvalidCostException;
import graphql.ErrorClassification;
import graphql.GraphQLError;
import graphql.GraphqlErrorBuilder;
import graphql.schema.DataFetchingEnvironment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.core.Ordered;
import org.springframework.graphql.execution.DataFetcherExceptionResolver;
import org.springframework.graphql.execution.ErrorType;
import org.springframework.graphql.execution.SubscriptionExceptionResolver;
import reactor.core.publisher.Mono;

/** Turns a refusal into the error of one field, or of a subscription. */
public final class FieldErrors
    implements DataFetcherExceptionResolver, SubscriptionExceptionResolver, Ordered {
  private final RemoteCalls remote;

  public FieldErrors(RemoteCalls remote) {
    this.remote = remote;
  }

  /** Before an application's handlers for all exceptions. */
  @Override
  public int getOrder() {
    return 0;
  }

  @Override
  public Mono<List<GraphQLError>> resolveException(
      Throwable thrown, DataFetchingEnvironment field) {
    return resolve(thrown, GraphqlErrorBuilder.newError(field));
  }

  @Override
  public Mono<List<GraphQLError>> resolveException(Throwable thrown) {
    return resolve(thrown, GraphqlErrorBuilder.newError());
  }

  private Mono<List<GraphQLError>> resolve(Throwable thrown, GraphqlErrorBuilder<?> error) {
    Refusal refusal = remote.refusalOf(thrown);
    if (refusal == null) {
      return Mono.empty();
    }
    error.message("%s", refusal.inWords());
    if (refusal.cause() instanceof InvalidCostException) {
      return Mono.just(List.of(error.errorType(ErrorType.BAD_REQUEST).build()));
    }
    Map<String, Object> extensions = new LinkedHashMap<>(Map.of("code", "RATE_LIMITED"));
    if (refusal.retryAfterSeconds() > 0) {
      extensions.put("retryAfter", refusal.retryAfterSeconds());
    }
    return Mono.just(
        List.of(
            error
                .errorType(ErrorClassification.errorClassification("RATE_LIMITED"))
                .extensions(extensions)
                .build()));
  }
}
