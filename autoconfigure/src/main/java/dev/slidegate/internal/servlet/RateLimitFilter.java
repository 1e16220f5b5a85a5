package dev.slidegate.internal.servlet;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.http.FilterPass;
import dev.slidegate.internal.http.FilterStage;
import dev.slidegate.internal.http.route.RouteMatch;
import dev.slidegate.internal.servlet.form.Forms;
import dev.slidegate.internal.time.Timer;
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
import org.springframework.http.HttpHeaders;
import org.springframework.util.ClassUtils;
import org.springframework.web.filter.ServerHttpObservationFilter;

/**
 * Applies the policies that have paths, all or nothing. One instance stands at each {@link
 * FilterStage}. The first that a request meets also ends its calls. Each answers the refusals that
 * are thrown outside Spring MVC.
 */
public final class RateLimitFilter implements Filter {
  private static final boolean TOMCAT_WEB_SOCKETS =
      ClassUtils.isPresent(
          "org.apache.tomcat.websocket.server.WsHttpUpgradeHandler",
          RateLimitFilter.class.getClassLoader());

  private final FilterStage stage;
  private final FilterPass pass;
  private final Admitter admitter;
  private final RefusalWriter refusals;
  private final Forms forms;
  private final Timer timer;

  public RateLimitFilter(
      FilterStage stage, FilterPass pass, Registry registry, RefusalWriter refusals, Forms forms) {
    this.stage = stage;
    this.pass = pass;
    this.admitter = registry.admitter();
    this.timer = registry.catalogue().timer();
    this.refusals = refusals;
    this.forms = forms;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (stage != FilterStage.BEFORE_SECURITY && pass.isEmpty()) {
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
      List<RouteMatch> matches = pass.match(exchange);
      exchange.request = forms.keep(request, matches);
      limit(exchange, matches, response, chain);
    } catch (IOException | ServletException | RuntimeException | Error thrown) {
      escaped = thrown;
      if (!refusals.answerInFilter(thrown, exchange, response)) {
        throw thrown;
      }
      escaped = null;
    } finally {
      if (first) {
        RequestEnd.await(request, response, exchange.state(), escaped, timer);
      }
    }
  }

  private void limit(
      ServletExchange exchange,
      List<RouteMatch> matches,
      HttpServletResponse response,
      FilterChain chain)
      throws IOException, ServletException {
    HttpServletRequest request = exchange.request;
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
      boolean mayUpgrade =
          TOMCAT_WEB_SOCKETS
              && admission.isOpen()
              && request.getHeader(HttpHeaders.UPGRADE) != null;
      chain.doFilter(
          mayUpgrade ? TomcatWebSocket.watching(request, exchange.state(), timer) : request,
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
