package dev.slidegate.internal.servlet;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.http.FilterPass;
import dev.slidegate.internal.http.FilterStage;
import dev.slidegate.internal.http.route.RouteMatch;
import dev.slidegate.internal.servlet.form.FormLimits;
import dev.slidegate.internal.servlet.form.FormRequest;
import dev.slidegate.internal.waiting.Caller;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.web.filter.ServerHttpObservationFilter;

/**
 * Applies the policies that have paths, all or nothing. One instance stands at each {@link
 * FilterStage}. The first that a request meets also ends its calls. Each answers the refusals that
 * are thrown outside Spring MVC.
 */
public final class RateLimitFilter implements Filter {
  private final FilterStage stage;
  private final FilterPass pass;
  private final Admitter admitter;
  private final RefusalWriter refusals;
  private final FormLimits formLimits;

  public RateLimitFilter(
      FilterStage stage,
      FilterPass pass,
      Admitter admitter,
      RefusalWriter refusals,
      FormLimits formLimits) {
    this.stage = stage;
    this.pass = pass;
    this.admitter = admitter;
    this.refusals = refusals;
    this.formLimits = formLimits;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (stage == FilterStage.BEFORE_SECURITY) {
      watch(
          FormRequest.of((HttpServletRequest) request, formLimits),
          (HttpServletResponse) response,
          chain);
    } else if (pass.isEmpty()) {
      chain.doFilter(request, response);
    } else {
      watch((HttpServletRequest) request, (HttpServletResponse) response, chain);
    }
  }

  private void watch(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    ServletExchange exchange = refusals.exchanges.inFilter(request, response);
    boolean first = exchange.state().enterFilter(Thread.currentThread());
    Throwable escaped = null;
    try {
      limit(exchange, response, chain);
    } catch (IOException | ServletException | RuntimeException | Error thrown) {
      escaped = thrown;
      if (!refusals.answerInFilter(thrown, exchange, response)) {
        throw thrown;
      }
      escaped = null;
    } finally {
      if (first) {
        RequestEnd.await(request, response, exchange.state(), escaped);
      }
    }
  }

  private void limit(ServletExchange exchange, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    HttpServletRequest request = exchange.request;
    List<RouteMatch> matches = pass.match(exchange);
    if (matches.isEmpty()) {
      chain.doFilter(request, response);
      return;
    }
    if (stage == FilterStage.AFTER_SECURITY && exchange.principal() == null) {
      chain.doFilter(request, response);
      pass.checkReachedLastStage(exchange, matches, response.getStatus());
      return;
    }
    List<Charge> charges = FilterPass.charges(exchange, matches).list();
    if (charges.isEmpty()) {
      chain.doFilter(request, response);
      return;
    }
    Admission admission =
        Admitter.join(admitter.admit(charges, Await.BLOCKING, Caller.servletRequest(request)));
    if (admission.allowed()) {
      exchange.admitted(admission);
      chain.doFilter(
          request,
          exchange.isCrossOrigin()
              ? new ExposingResponse(response, exchange.headerNames())
              : response);
    } else {
      refusals.answerInFilter(admission.toException(), exchange, response);
      ServerHttpObservationFilter.findObservationContext(request)
          .ifPresent(
              observation ->
                  observation.setPathPattern(FilterPass.refusingPattern(admission, matches)));
    }
  }
}
