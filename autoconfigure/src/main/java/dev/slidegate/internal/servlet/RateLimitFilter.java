package dev.slidegate.internal.servlet;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.http.FilterPass;
import dev.slidegate.internal.http.route.RouteMatch;
import dev.slidegate.internal.rule.Charges;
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
import org.jspecify.annotations.Nullable;

/**
 * Applies the policies that have paths, all or nothing. One instance stands before Spring Security
 * and one after it. The first that a request meets also sees it out: it settles the policies that
 * count only failures, and answers refusals that are thrown outside Spring MVC.
 */
public final class RateLimitFilter implements Filter {
  private final FilterPass pass;
  private final Admitter admitter;
  private final ServletExchanges exchanges;
  private final RefusalWriter refusals;

  public RateLimitFilter(
      FilterPass pass, Admitter admitter, ServletExchanges exchanges, RefusalWriter refusals) {
    this.pass = pass;
    this.admitter = admitter;
    this.exchanges = exchanges;
    this.refusals = refusals;
  }

  @Override
  public void doFilter(ServletRequest anyRequest, ServletResponse anyResponse, FilterChain chain)
      throws IOException, ServletException {
    HttpServletRequest request = (HttpServletRequest) anyRequest;
    HttpServletResponse response = (HttpServletResponse) anyResponse;
    ServletExchange exchange = exchanges.of(request, response);
    boolean first = exchange.state().enterFilter(Thread.currentThread());
    Throwable escaped = null;
    try {
      Admission refusal = refusalOf(exchange);
      if (refusal == null) {
        chain.doFilter(request, response);
      } else {
        refusals.answerInFilter(refusal.toException(), request, response);
      }
    } catch (IOException | ServletException | RuntimeException | Error thrown) {
      if (!refusals.answerInFilter(thrown, request, response)) {
        escaped = thrown;
        throw thrown;
      }
    } finally {
      if (first) {
        RequestEnd.await(request, response, exchange.state(), escaped);
      }
    }
  }

  /** Null if the request may pass. */
  private @Nullable Admission refusalOf(ServletExchange exchange) {
    List<RouteMatch> matches = pass.match(exchange);
    if (matches.isEmpty()) {
      return null;
    }
    Charges charges = FilterPass.charges(exchange, matches);
    if (charges.list().isEmpty()) {
      return null;
    }
    Admission admission = admitter.admit(charges.list(), Caller.SERVLET_REQUEST);
    if (!admission.allowed()) {
      return admission;
    }
    exchange.admitted(admission);
    return null;
  }
}
