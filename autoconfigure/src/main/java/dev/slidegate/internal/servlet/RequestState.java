package dev.slidegate.internal.servlet;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.policy.Policy;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What Slidegate knows about one request, across both passes of the filter, its annotations and all
 * its dispatches. An asynchronous request brings several threads here.
 */
final class RequestState {
  static final String ATTRIBUTE = RequestState.class.getName();

  /** Whether a filter will call {@link #end}, which a test without filters does not. */
  private final boolean watched;

  private final List<Policy> met = new ArrayList<>(2);
  private final List<Admission> admissions = new ArrayList<>(2);
  private final List<Consumer<Ending>> listeners = new ArrayList<>();
  private volatile ClientAddresses.@Nullable Client client;
  private @Nullable Ending ending;
  private boolean refused;

  /** The thread that is in the filters, where it may be writing headers of their own. */
  private @Nullable Thread filtering;

  private @Nullable Consumer<List<Admission>> deferredHeaders;

  private RequestState(@Nullable Thread filtering) {
    this.watched = filtering != null;
    this.filtering = filtering;
  }

  static @Nullable RequestState find(ServletRequest request) {
    return (RequestState) request.getAttribute(ATTRIBUTE);
  }

  static RequestState startInFilter(ServletRequest request) {
    return start(request, Thread.currentThread());
  }

  private static RequestState start(ServletRequest request, @Nullable Thread filtering) {
    RequestState state = new RequestState(filtering);
    request.setAttribute(ATTRIBUTE, state);
    return state;
  }

  static RequestState of(ServletRequest request) {
    RequestState state = find(request);
    return state != null ? state : start(request, null);
  }

  ClientAddresses.Client client(HttpServletRequest request, ClientAddresses addresses) {
    ClientAddresses.Client known = client;
    if (known == null) {
      known = addresses.of(request);
      client = known;
    }
    return known;
  }

  /** Says whether this is the request's first meeting with the policy. */
  synchronized boolean meet(Policy policy) {
    return !met.contains(policy) && met.add(policy);
  }

  /** Adds an admission to the headers, unless the response is gone and may be another's by now. */
  synchronized void report(Admission admission, Consumer<List<Admission>> headers) {
    refused |= !admission.allowed();
    if (ending == null) {
      if (!admissions.contains(admission)) {
        admissions.add(admission);
      }
      if (filtering == null || filtering == Thread.currentThread()) {
        headers.accept(admissions);
      } else {
        deferredHeaders = headers;
      }
    }
  }

  /** Writes the headers that another thread had to leave, since a response is not thread-safe. */
  synchronized void leaveFilter() {
    filtering = null;
    if (deferredHeaders != null) {
      deferredHeaders.accept(admissions);
    }
  }

  synchronized void noteRefusal() {
    refused = true;
  }

  boolean onEnd(Consumer<Ending> listener) {
    Ending past;
    synchronized (this) {
      past = ending;
      if (past == null) {
        return watched && listeners.add(listener);
      }
    }
    listener.accept(past);
    return true;
  }

  void end(int status, @Nullable Throwable exception) {
    Ending now;
    synchronized (this) {
      now = new Ending(status, null, exception, refused);
      ending = now;
    }
    listeners.forEach(listener -> listener.accept(now));
  }
}
