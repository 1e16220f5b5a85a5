package dev.slidegate.internal.client;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.HttpExchange;
import dev.slidegate.internal.call.ReactiveAdmission;
import dev.slidegate.internal.rule.AsyncValues;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** Paces a WebClient. Each subscription is a request, and so each retry is charged. */
record LimitingFilter(Supplier<OutboundLimits> limits) implements ExchangeFilterFunction {
  private static final String URI_TEMPLATE = WebClient.class.getName() + ".uriTemplate";
  private static final ExchangeFilterFunction FIRST = LimitingFilter::endingAttempts;

  /**
   * Leaves one of these in a client's list, behind the filters that retry or change a request, and
   * ahead of them one that sees what becomes of their attempts.
   */
  static void install(Supplier<OutboundLimits> limits, List<ExchangeFilterFunction> filters) {
    LimitingFilter filter = new LimitingFilter(limits);
    filters.removeIf(other -> other.equals(filter) || other.equals(FIRST));
    filters.add(0, FIRST);
    filters.add(filter);
  }

  private static Mono<ClientResponse> endingAttempts(ClientRequest request, ExchangeFunction next) {
    return Mono.using(
        Attempts::new,
        attempts ->
            Mono.defer(() -> next.exchange(request))
                .map(
                    response ->
                        attempts.isEmpty()
                            ? response
                            : endingWithBody(response, attempts.handOver()))
                .contextWrite(context -> context.put(Attempts.class, attempts)),
        Attempts::end);
  }

  @Override
  public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
    return Mono.deferContextual(
        context -> {
          Attempts attempts = context.<Attempts>getOrEmpty(Attempts.class).orElseGet(Attempts::new);
          attempts.end();
          OutboundCall call =
              limits
                  .get()
                  .prepare(
                      new OutgoingExchange(
                          request,
                          request.method(),
                          request.url(),
                          request.headers(),
                          request.attributes().get(URI_TEMPLATE)));
          return call == null
              ? next.exchange(request)
              : send(
                  call,
                  () -> next.exchange(request),
                  (admission, response) -> answered(call, admission, response, attempts));
        });
  }

  /**
   * Sends a request at its turn. Once the function has been given the admission, it must end it.
   */
  static <T> Mono<T> send(
      OutboundCall call, Supplier<Mono<T>> exchange, BiFunction<Admission, T, T> answered) {
    return AsyncValues.Reactive.complete(call.charges())
        .flatMapMany(
            charges ->
                ReactiveAdmission.<T>when(
                    call.admitNonBlocking(charges),
                    admission ->
                        !admission.allowed()
                            ? Mono.error(admission.toException())
                            : Mono.defer(exchange)
                                .map(response -> answered.apply(admission, response))
                                .switchIfEmpty(
                                    Mono.fromRunnable(() -> admission.end(Ending.cancelled())))
                                .doOnError(thrown -> admission.end(Ending.of(null, thrown)))
                                .doOnCancel(() -> admission.end(Ending.cancelled()))))
        .singleOrEmpty();
  }

  private static ClientResponse answered(
      OutboundCall call, Admission admission, ClientResponse response, Attempts attempts) {
    int status = response.statusCode().value();
    call.answered(admission, response, status, response.headers().asHttpHeaders());
    if (!admission.isOpen()) {
      return response;
    }
    Ending answered = HttpExchange.ending(status, null, false);
    attempts.add(() -> admission.end(answered));
    return response
        .mutate()
        .body(
            body ->
                body.doOnComplete(() -> admission.end(answered))
                    .doOnError(thrown -> admission.end(Ending.of(null, thrown).within(answered)))
                    .doOnCancel(() -> admission.end(Ending.cancelled().within(answered))))
        .build();
  }

  /** A cancellation first reaches the attempt's own body, if that is still the one being read. */
  private static ClientResponse endingWithBody(ClientResponse response, Attempts attempts) {
    return response
        .mutate()
        .body(body -> body.doOnTerminate(attempts::end).doFinally(signal -> attempts.end()))
        .build();
  }
}
