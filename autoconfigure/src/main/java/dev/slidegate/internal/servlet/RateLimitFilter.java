package dev.slidegate.internal.servlet;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.servlet.RouteMatcher.Reach;
import dev.slidegate.internal.waiting.Caller;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * Applies the policies that have paths, all or nothing. One instance stands before Spring Security
 * and one after it. The first that a request meets also sees it out: it settles the policies that
 * count only failures, and answers refusals that are thrown outside Spring MVC.
 */
public final class RateLimitFilter implements Filter {
  /** Where Spring MVC leaves an exception that it has answered. */
  private static final String HANDLED_EXCEPTION =
      "org.springframework.web.servlet.DispatcherServlet.EXCEPTION";

  private final SingletonSupplier<List<RouteMatcher>> matchers;
  private final Admitter admitter;
  private final ServletExchanges exchanges;
  private final RefusalWriter refusals;

  /** Spring MVC's parser does not exist yet when filters are made, so it is asked for later. */
  public RateLimitFilter(
      List<Rules.Routed> routes,
      Supplier<PathPatternParser> parser,
      ActuatorPaths actuator,
      Admitter admitter,
      ServletExchanges exchanges,
      RefusalWriter refusals) {
    Function<PathPatternParser, List<RouteMatcher>> compile =
        chosen -> routes.stream().map(route -> new RouteMatcher(route, chosen, actuator)).toList();
    var unused = compile.apply(PathPatternParser.defaultInstance); // A bad pattern stops the start.
    this.matchers = SingletonSupplier.of(() -> compile.apply(parser.get()));
    this.admitter = admitter;
    this.exchanges = exchanges;
    this.refusals = refusals;
  }

  @Override
  public void doFilter(ServletRequest anyRequest, ServletResponse anyResponse, FilterChain chain)
      throws IOException, ServletException {
    HttpServletRequest request = (HttpServletRequest) anyRequest;
    HttpServletResponse response = (HttpServletResponse) anyResponse;
    RequestState started = RequestState.find(request);
    RequestState state = started != null ? started : RequestState.startInFilter(request);
    Throwable escaped = null;
    try {
      Admission refusal = refusalOf(request, response, state);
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
      if (started == null) {
        seeOut(request, response, state, escaped);
      }
    }
  }

  /** Null if the request may pass. A forward meets only the policies that the request has not. */
  private @Nullable Admission refusalOf(
      HttpServletRequest request, HttpServletResponse response, RequestState state) {
    List<RouteMatcher> routes = matchers.obtain();
    if (routes.isEmpty()) {
      return null;
    }
    List<RequestPaths.Spelling> spellings = RequestPaths.of(request);
    Charges charges = new Charges(routes.size());
    for (RouteMatcher route : routes) {
      RouteMatcher.Match match = route.match(request, spellings);
      if (match != null && state.meet(route.rule().policy()) && match.reach() != Reach.NONE) {
        Call call = Call.of(new ServletExchange(request, response, state, exchanges, match));
        charges.add(route.rule(), call, match.reach() == Reach.FAILED_SIGN_IN);
      }
    }
    if (charges.list().isEmpty()) {
      return null;
    }
    Admission admission = admitter.admit(charges.list(), Caller.SERVLET_REQUEST);
    if (!admission.allowed()) {
      return admission;
    }
    exchanges.report(admission, state, request, response);
    if (admission.isOpen()) {
      state.onEnd(admission::end);
    }
    return null;
  }

  private static void seeOut(
      HttpServletRequest request,
      HttpServletResponse response,
      RequestState state,
      @Nullable Throwable escaped) {
    state.leaveFilter();
    if (escaped != null) {
      state.end(500, RefusalWriter.unwrap(escaped));
    } else if (request.isAsyncStarted()) {
      request.getAsyncContext().addListener(new Completion(request, response, state));
    } else {
      state.end(response.getStatus(), (Throwable) request.getAttribute(HANDLED_EXCEPTION));
    }
  }

  private record Completion(
      HttpServletRequest request, HttpServletResponse response, RequestState state)
      implements AsyncListener {
    @Override
    public void onComplete(AsyncEvent event) {
      Object handled = request.getAttribute(HANDLED_EXCEPTION);
      Object thrown =
          handled != null ? handled : request.getAttribute(RequestDispatcher.ERROR_EXCEPTION);
      state.end(
          response.getStatus(),
          thrown instanceof Throwable exception ? RefusalWriter.unwrap(exception) : null);
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
      event.getAsyncContext().addListener(this);
    }

    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onError(AsyncEvent event) {}
  }
}
