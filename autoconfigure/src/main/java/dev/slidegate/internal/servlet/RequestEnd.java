package dev.slidegate.internal.servlet;

import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.http.RequestState;
import dev.slidegate.internal.time.Timer;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Ends a request's calls when its response is done. A container completes an asynchronous request
 * once, also after a timeout, an error or a disconnect. But Tomcat drops a few of those whose
 * client left without telling any listener, so each is also looked at now and then.
 */
final class RequestEnd implements AsyncListener {
  /** Where Spring MVC leaves an exception that it has answered. */
  private static final String HANDLED_EXCEPTION =
      "org.springframework.web.servlet.DispatcherServlet.EXCEPTION";

  private final HttpServletRequest request;
  private final HttpServletResponse response;
  private final RequestState state;
  private volatile @Nullable Throwable failure;

  private RequestEnd(HttpServletRequest request, HttpServletResponse response, RequestState state) {
    this.request = request;
    this.response = response;
    this.state = state;
  }

  /** Call this as the request leaves the first filter that it met. */
  static void await(
      HttpServletRequest request,
      HttpServletResponse response,
      RequestState state,
      @Nullable Throwable escaped,
      Timer timer) {
    state.leaveFilter();
    if (escaped != null) {
      state.end(500, unwrap(escaped));
    } else if (request.isAsyncStarted()) {
      new RequestEnd(request, response, state).listen(timer);
    } else {
      state.end(response.getStatus(), (Throwable) request.getAttribute(HANDLED_EXCEPTION));
    }
  }

  private void listen(Timer timer) {
    AsyncContext context = request.getAsyncContext();
    context.addListener(this);
    int status = response.getStatus();
    Poll poll =
        new Poll(
            timer,
            () -> isRecycled(context),
            () -> state.end(status, new CancellationException("The client left")));
    state.onEnd(ending -> poll.stop());
  }

  private static boolean isRecycled(AsyncContext context) {
    try {
      var unused = context.getTimeout();
      return false;
    } catch (IllegalStateException recycled) {
      return true;
    }
  }

  private static Throwable unwrap(Throwable thrown) {
    Throwable cause = thrown.getCause();
    return Ending.unwrap(thrown instanceof ServletException && cause != null ? cause : thrown);
  }

  @Override
  public void onComplete(AsyncEvent event) {
    Object handled = request.getAttribute(HANDLED_EXCEPTION);
    Object thrown =
        handled != null ? handled : request.getAttribute(RequestDispatcher.ERROR_EXCEPTION);
    state.end(
        response.getStatus(), thrown instanceof Throwable exception ? unwrap(exception) : failure);
  }

  @Override
  public void onStartAsync(AsyncEvent event) {
    event.getAsyncContext().addListener(this);
  }

  @Override
  public void onTimeout(AsyncEvent event) {
    failure = new TimeoutException("The request timed out");
  }

  /** Tomcat may drop a broken request without completing it. A status that has left is final. */
  @Override
  public void onError(AsyncEvent event) {
    failure = event.getThrowable();
    if (response.isCommitted()) {
      state.end(response.getStatus(), failure);
    }
  }
}
