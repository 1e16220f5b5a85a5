package dev.slidegate.internal.servlet;

import dev.slidegate.internal.call.Ending;
import dev.slidegate.internal.registry.Outcome;
import dev.slidegate.internal.registry.Policy;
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
final class Visit {
  static final String ATTRIBUTE = Visit.class.getName();

  /** Whether a filter will call {@link #end}, which a test without filters does not. */
  private final boolean watched;

  private final List<Policy> met = new ArrayList<>(2);
  private final List<Outcome> outcomes = new ArrayList<>(2);
  private final List<Consumer<Ending>> listeners = new ArrayList<>();
  private volatile ClientAddresses.@Nullable Client client;
  private @Nullable Ending ending;
  private boolean refused;

  /** The thread that is in the filters, where it may be writing headers of their own. */
  private @Nullable Thread filtering;

  private @Nullable Consumer<List<Outcome>> deferredHeaders;

  private Visit(@Nullable Thread filtering) {
    this.watched = filtering != null;
    this.filtering = filtering;
  }

  static @Nullable Visit find(ServletRequest request) {
    return (Visit) request.getAttribute(ATTRIBUTE);
  }

  static Visit startInFilter(ServletRequest request) {
    return start(request, Thread.currentThread());
  }

  private static Visit start(ServletRequest request, @Nullable Thread filtering) {
    Visit visit = new Visit(filtering);
    request.setAttribute(ATTRIBUTE, visit);
    return visit;
  }

  static Visit of(ServletRequest request) {
    Visit visit = find(request);
    return visit != null ? visit : start(request, null);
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

  /** Adds an outcome to the headers, unless the response is gone and may be another's by now. */
  synchronized void report(Outcome outcome, Consumer<List<Outcome>> headers) {
    refused |= !outcome.allowed();
    if (ending == null) {
      if (!outcomes.contains(outcome)) {
        outcomes.add(outcome);
      }
      if (filtering == null || filtering == Thread.currentThread()) {
        headers.accept(outcomes);
      } else {
        deferredHeaders = headers;
      }
    }
  }

  /** Writes the headers that another thread had to leave, since a response is not thread-safe. */
  synchronized void leaveFilter() {
    filtering = null;
    if (deferredHeaders != null) {
      deferredHeaders.accept(outcomes);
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
