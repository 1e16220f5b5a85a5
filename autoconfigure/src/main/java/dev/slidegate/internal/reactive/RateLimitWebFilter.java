package dev.slidegate.internal.reactive;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.call.ReactiveAdmission;
import dev.slidegate.internal.http.FilterPass;
import dev.slidegate.internal.http.FilterStage;
import dev.slidegate.internal.http.route.RouteMatch;
import dev.slidegate.internal.rule.AsyncValues;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.waiting.Caller;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Applies the policies that have paths, all or nothing, and never blocks. One instance stands at
 * each {@link FilterStage}.
 */
public final class RateLimitWebFilter implements WebFilter, Ordered, SmartInitializingSingleton {
  private final FilterStage stage;
  private final int order;
  private final FilterPass pass;
  private final Admitter admitter;
  private final RequestEnds ends;
  private final ReactiveRefusalWriter refusals;
  private final ReactiveExchanges exchanges;

  public RateLimitWebFilter(
      FilterStage stage,
      int order,
      FilterPass pass,
      Admitter admitter,
      RequestEnds ends,
      ReactiveRefusalWriter refusals) {
    this.stage = stage;
    this.order = order;
    this.pass = pass;
    this.admitter = admitter;
    this.ends = ends;
    this.refusals = refusals;
    this.exchanges = refusals.exchanges;
  }

  @Override
  public void afterSingletonsInstantiated() {
    pass.prepare();
  }

  @Override
  public int getOrder() {
    return order;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    return switch (stage) {
      case BEFORE_SECURITY ->
          ends.within(
              exchange,
              () ->
                  Mono.defer(() -> limit(exchange, chain))
                      .onErrorResume(thrown -> answer(thrown, exchange)));
      case AFTER_SECURITY -> limit(exchange, chain);
      case LAST -> {
        ReactiveExchange.requestOf(exchange).reachedHandler(() -> exchanges.withUser(exchange));
        yield limit(exchange, chain);
      }
    };
  }

  private Mono<Void> answer(Throwable thrown, ServerWebExchange exchange) {
    return Mono.defer(() -> refusals.answerInFilter(thrown, exchange))
        .doOnError(unanswered -> ReactiveExchange.requestOf(exchange).exception = unanswered);
  }

  private Mono<Void> limit(ServerWebExchange exchange, WebFilterChain chain) {
    if (pass.isEmpty() || isOnManagementPort(exchange)) {
      return chain.filter(exchange);
    }
    ReactiveExchange anonymous = exchanges.withoutUser(exchange);
    List<RouteMatch> matches = pass.match(anonymous);
    if (matches.isEmpty()) {
      return chain.filter(exchange);
    }
    if (stage == FilterStage.BEFORE_SECURITY) {
      return charge(anonymous, matches, chain);
    }
    return exchanges
        .withUser(exchange)
        .flatMap(
            own ->
                stage == FilterStage.AFTER_SECURITY && own.principal() == null
                    ? leaveToLastStage(own, matches, chain)
                    : charge(own, matches, chain));
  }

  /**
   * Boot gives that server the application's web filters, where on servlets it has none of them.
   */
  private static boolean isOnManagementPort(ServerWebExchange exchange) {
    ApplicationContext context = exchange.getApplicationContext();
    return context != null
        && context.getParent() != null
        && String.valueOf(context.getId()).endsWith(":management");
  }

  private Mono<Void> leaveToLastStage(
      ReactiveExchange own, List<RouteMatch> matches, WebFilterChain chain) {
    return chain
        .filter(own.exchange)
        .doOnSuccess(
            done -> {
              HttpStatusCode status = own.exchange.getResponse().getStatusCode();
              pass.checkReachedLastStage(own, matches, status == null ? 200 : status.value());
            });
  }

  private Mono<Void> charge(ReactiveExchange own, List<RouteMatch> matches, WebFilterChain chain) {
    Charges charges = FilterPass.charges(own, matches);
    return charges.isComplete()
        ? admit(charges.list(), own, matches, chain)
        : AsyncValues.Reactive.complete(charges)
            .publishOn(ReactiveExchange.requestOf(own.exchange).scheduler())
            .flatMap(found -> admit(found.list(), own, matches, chain));
  }

  private Mono<Void> admit(
      List<Charge> charges, ReactiveExchange own, List<RouteMatch> matches, WebFilterChain chain) {
    if (charges.isEmpty()) {
      return chain.filter(own.exchange);
    }
    CompletableFuture<Admission> pending =
        admitter.admit(charges, Await.CALLBACK, Caller.reactiveRequest(own.request()));
    if (pending.isDone() && !pending.isCompletedExceptionally()) {
      return proceed(takeOn(pending.join(), own), own, matches, chain);
    }
    // An answer that comes later goes back to the request's own thread.
    return ReactiveAdmission.when(pending, admission -> Mono.just(takeOn(admission, own)))
        .single()
        .publishOn(ReactiveExchange.requestOf(own.exchange).scheduler())
        .flatMap(admission -> proceed(admission, own, matches, chain));
  }

  private static Admission takeOn(Admission admission, ReactiveExchange own) {
    if (admission.allowed()) {
      own.admitted(admission);
    }
    return admission;
  }

  private Mono<Void> proceed(
      Admission admission, ReactiveExchange own, List<RouteMatch> matches, WebFilterChain chain) {
    return admission.allowed()
        ? chain.filter(admission.isOpen() ? WatchedResponse.in(own.exchange) : own.exchange)
        : refuse(admission, own.exchange, matches);
  }

  private Mono<Void> refuse(
      Admission refusal, ServerWebExchange exchange, List<RouteMatch> matches) {
    // Looking for the handler, as CORS does, notes the handler's pattern.
    exchange
        .getResponse()
        .beforeCommit(
            () ->
                Mono.fromRunnable(
                    () ->
                        ServerRequestObservationContext.findCurrent(exchange.getAttributes())
                            .ifPresent(
                                observation ->
                                    observation.setPathPattern(
                                        FilterPass.refusingPattern(refusal, matches)))));
    return refusals.answerInFilter(refusal.toException(), exchange);
  }
}
