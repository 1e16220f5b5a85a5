package dev.slidegate.internal.client;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.HttpExchange;
import dev.slidegate.internal.call.ReactiveAdmission;
import dev.slidegate.internal.rule.AsyncValues;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;

/** Paces a WebClient. Each subscription is a request, and so each retry is charged. */
record LimitingFilter(Supplier<OutboundLimits> limits) implements ExchangeFilterFunction {

  /** Leaves one of these in a client's list, behind the filters that retry or change a request. */
  static void install(Supplier<OutboundLimits> limits, List<ExchangeFilterFunction> filters) {
    LimitingFilter filter = new LimitingFilter(limits);
    filters.removeIf(filter::equals);
    filters.add(filter);
  }

  @Override
  public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
    return Mono.defer(
        () -> {
          OutboundCall call =
              limits
                  .get()
                  .prepare(
                      new OutgoingExchange(
                          request, request.method(), request.url(), request.headers()));
          return call == null
              ? next.exchange(request)
              : AsyncValues.Reactive.complete(call.charges())
                  .flatMapMany(
                      charges ->
                          ReactiveAdmission.when(
                              call.admitNonBlocking(charges),
                              admission ->
                                  send(call, admission, Mono.defer(() -> next.exchange(request)))))
                  .singleOrEmpty();
        });
  }

  private static Mono<ClientResponse> send(
      OutboundCall call, Admission admission, Mono<ClientResponse> exchange) {
    if (!admission.allowed()) {
      return Mono.error(admission.toException());
    }
    return exchange
        .map(
            response -> {
              call.answered(
                  admission,
                  response,
                  response.statusCode().value(),
                  response.headers().asHttpHeaders());
              return admission.isOpen() ? endingWithBody(response, admission) : response;
            })
        .switchIfEmpty(Mono.fromRunnable(() -> admission.end(Ending.cancelled())))
        .doOnError(thrown -> admission.end(Ending.of(null, thrown)))
        .doOnCancel(() -> admission.end(Ending.cancelled()));
  }

  private static ClientResponse endingWithBody(ClientResponse response, Admission admission) {
    Ending answered = HttpExchange.ending(response.statusCode().value(), null, false);
    return response
        .mutate()
        .body(
            body ->
                body.doOnComplete(() -> admission.end(answered))
                    .doOnError(thrown -> admission.end(Ending.of(null, thrown).within(answered)))
                    .doOnCancel(() -> admission.end(Ending.cancelled().within(answered))))
        .build();
  }
}
