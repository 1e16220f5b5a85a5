package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.EventLoops;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.rule.StreamCosts;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * An admitted call of a method, until it ends. A handler's call ends with its request instead,
 * which knows the status, and which also ends if the method's result never does.
 */
final class OpenCall {
  private static final boolean ENTITY_STREAMS =
      EventLoops.REACTOR_PRESENT
          && ClassUtils.isPresent(
              "org.springframework.http.ResponseEntity", OpenCall.class.getClassLoader());

  private final List<Rule> rules;
  private final Call call;
  private final CompletableFuture<Ending> own = new CompletableFuture<>();

  /**
   * Complete once no work goes on without the caller, so that the request's end cuts the call off.
   */
  private final CompletableFuture<@Nullable Void> cancellable = new CompletableFuture<>();

  private volatile @Nullable StreamCosts stream;

  /** Takes the request as well, if the method is its handler. */
  OpenCall(Admission admission, @Nullable Exchange handled, List<Rule> rules, Call call) {
    this.rules = rules;
    this.call = call;
    boolean endsWithRequest =
        handled != null
            && handled.onEnd(
                request -> {
                  var unused = cancellable.thenRun(this::cutOff);
                  var unusedToo = own.thenAccept(ending -> admission.end(ending.within(request)));
                });
    if (!endsWithRequest) {
      var unused = own.thenAccept(admission::end);
    }
  }

  /** Says that the rest of the work stops when its caller leaves. */
  void endsWithCaller() {
    cancellable.complete(null);
  }

  /** Ends the call with a result, unless that holds a stream. Gives what the caller gets. */
  @Nullable Object returned(@Nullable Object result) {
    Object watched = ENTITY_STREAMS ? Streams.watchBody(result, this) : null;
    if (watched != null) {
      endsWithCaller();
      return watched;
    }
    own.complete(Ending.of(result, null));
    return result;
  }

  /** From here on the call's result is a stream's elements. */
  StreamCosts beginStream() {
    StreamCosts costs = new StreamCosts(rules, call);
    stream = costs;
    return costs;
  }

  void completed() {
    own.complete(Ending.of(stream, null));
  }

  void failed(Throwable thrown) {
    own.complete(Ending.of(stream, thrown));
  }

  void cutOff() {
    if (!own.isDone()) {
      own.complete(Ending.cancelled().withResult(stream));
    }
  }
}
