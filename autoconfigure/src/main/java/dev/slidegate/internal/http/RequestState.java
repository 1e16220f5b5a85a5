package dev.slidegate.internal.http;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.HttpExchange;
import dev.slidegate.internal.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What Slidegate knows about one request, across both passes of the filter, its annotations and all
 * its dispatches. An asynchronous request brings several threads here.
 */
public final class RequestState {
  public static final String ATTRIBUTE = RequestState.class.getName();

  private List<Policy> met = List.of();
  private List<Admission> admissions = List.of();
  private List<Consumer<Ending>> listeners = List.of();
  private volatile @Nullable CompletionStage<?> socketClosed;
  private volatile @Nullable Object shownResponse;
  private volatile ClientAddresses.@Nullable Client client;
  private @Nullable Ending ending;
  private boolean refused;
  private volatile @Nullable Admission refusal;

  /** Whether a filter will call {@link #end}, which a test without filters does not. */
  private boolean watched;

  /** The thread that is in the filters, where it may be writing headers of their own. */
  private @Nullable Thread filtering;

  private @Nullable Consumer<List<Admission>> deferredHeaders;

  /**
   * Says whether this is the first filter that the request meets, which then has to end it.
   *
   * @param thread the thread that stays in the filters until {@link #leaveFilter}, if one does
   */
  public synchronized boolean enterFilter(@Nullable Thread thread) {
    if (watched) {
      return false;
    }
    watched = true;
    filtering = thread;
    return true;
  }

  ClientAddresses.Client client(Supplier<ClientAddresses.Client> finder) {
    ClientAddresses.Client known = client;
    if (known == null) {
      known = finder.get();
      client = known;
    }
    return known;
  }

  /** Says whether this is the request's first meeting with the policy. */
  public synchronized boolean meet(Policy policy) {
    boolean first = !met.contains(policy);
    if (first) {
      met = plus(met, policy);
    }
    return first;
  }

  /** Most requests have none or one of each. */
  private static <T> List<T> plus(List<T> list, T item) {
    if (list.isEmpty()) {
      return List.of(item);
    }
    List<T> longer = new ArrayList<>(list);
    longer.add(item);
    return longer;
  }

  synchronized boolean hasMet(Policy policy) {
    return met.contains(policy);
  }

  /** Adds an admission to the headers, unless the response is gone and may be another's by now. */
  synchronized void report(Admission admission, Consumer<List<Admission>> headers) {
    if (!admission.allowed()) {
      refused = true;
      refusal = admission;
    }
    if (ending == null) {
      if (!admissions.contains(admission)) {
        admissions = plus(admissions, admission);
      }
      if (filtering == null || filtering == Thread.currentThread()) {
        headers.accept(admissions);
      } else {
        deferredHeaders = headers;
      }
    }
  }

  /** Writes the headers that another thread had to leave, since a response is not thread-safe. */
  public synchronized void leaveFilter() {
    filtering = null;
    if (deferredHeaders != null) {
      deferredHeaders.accept(admissions);
    }
  }

  /** The latest refusal that the request has met. */
  public @Nullable Admission refusal() {
    return refusal;
  }

  synchronized void noteRefusal() {
    refused = true;
  }

  /** Says that the request has become a WebSocket. Call this before {@link #end}. */
  public void holdPlacesUntil(CompletionStage<?> closed) {
    socketClosed = closed;
  }

  /**
   * Has a listener told how the request ended, but not before its WebSocket, if any, has closed.
   */
  public void onClose(Consumer<Ending> listener) {
    onEnd(
        ending -> {
          CompletionStage<?> closed = socketClosed;
          if (closed == null) {
            listener.accept(ending);
          } else {
            var unused = closed.thenRun(() -> listener.accept(ending));
          }
        });
  }

  /** Gives expressions this in the place of the response that the client gets. */
  public void showResponse(Object response) {
    shownResponse = response;
  }

  public @Nullable Object shownResponse() {
    return shownResponse;
  }

  /** Has a listener told how the request ended, and says whether that is possible. */
  public boolean onEnd(Consumer<Ending> listener) {
    Ending past;
    synchronized (this) {
      past = ending;
      if (past == null) {
        if (watched) {
          listeners = plus(listeners, listener);
        }
        return watched;
      }
    }
    listener.accept(past);
    return true;
  }

  /**
   * Ends the request's calls. Only the first end counts.
   *
   * @param status null if the client left before there was one
   */
  public void end(@Nullable Integer status, @Nullable Throwable exception) {
    Ending now;
    List<Consumer<Ending>> told;
    synchronized (this) {
      if (ending != null) {
        return;
      }
      now = HttpExchange.ending(status, exception, refused);
      ending = now;
      told = listeners;
    }
    told.forEach(listener -> listener.accept(now));
  }
}
