package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.EventLoops;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Limits a method that returns a {@link CompletionStage}. Every failure goes through the result. A
 * caller who cancels the result, or lets it time out, no longer wants the call. Work that has begun
 * and holds a place is left to end.
 */
final class FutureCalls implements Calls {

  @Override
  public CompletableFuture<?> invoke(LimitedMethod method, ProxyMethodInvocation invocation) {
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    try {
      LimitedCall call = method.prepare(invocation, method.exchanges().current());
      // After a look-up it is not known which thread goes on.
      boolean mayBlock = call.charges().isComplete() && !EventLoops.isCurrentThread();
      var unused =
          call.lookedUp()
              .thenAccept(complete -> admit(complete, mayBlock, result))
              .exceptionally(
                  failure -> {
                    result.completeExceptionally(Ending.unwrap(failure));
                    return null;
                  });
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
    return result;
  }

  private static void admit(
      LimitedCall call, boolean mayBlock, CompletableFuture<@Nullable Object> result) {
    CompletableFuture<Admission> answer =
        call.admit(mayBlock ? Await.ASYNC : Await.EVENT_LOOP, null);
    cancelWith(result, answer);
    var unused =
        answer.whenComplete(
            (admission, failure) -> {
              if (failure != null) {
                result.completeExceptionally(failure);
              } else if (result.isDone()) {
                admission.withdraw();
              } else {
                run(call, admission, result);
              }
            });
  }

  @Override
  public CompletableFuture<?> answer(LimitedCall call, Admission admission) {
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    run(call, admission, result);
    return result;
  }

  private static void run(
      LimitedCall call, Admission admission, CompletableFuture<@Nullable Object> result) {
    try {
      OpenCall open = call.begin(admission);
      CompletionStage<?> work = work(call, admission);
      var unused =
          work.whenComplete(
              (value, thrown) -> {
                if (thrown == null) {
                  result.complete(open == null ? value : open.returned(value));
                  return;
                }
                if (open != null) {
                  open.failed(thrown);
                }
                result.completeExceptionally(thrown);
              });
      if (open != null && holdsPlace(admission)) {
        return; // A cancelled future looks done while its task goes on, so it would free the place.
      }
      if (open != null) {
        // Not every stage can be cancelled, and this one may never complete.
        open.endsWithCaller();
        var unusedToo =
            result.whenComplete(
                (value, thrown) -> {
                  if (thrown != null) {
                    open.cutOff();
                  }
                });
      }
      if (work instanceof Future<?> task) {
        cancelWith(result, task);
      }
    } catch (RuntimeException e) {
      admission.end(Ending.of(null, e));
      result.completeExceptionally(e);
    }
  }

  private static boolean holdsPlace(Admission admission) {
    return admission.charges().stream()
        .anyMatch(charge -> charge.isEnforced() && charge.limit().hasPlaces());
  }

  private static CompletionStage<?> work(LimitedCall call, Admission admission) {
    try {
      Object answer = call.answerLater(admission);
      return answer == null ? CompletableFuture.completedFuture(null) : (CompletionStage<?>) answer;
    } catch (Throwable thrown) {
      return CompletableFuture.failedFuture(thrown);
    }
  }

  private static void cancelWith(CompletableFuture<@Nullable Object> result, Future<?> step) {
    var unused = result.whenComplete((value, thrown) -> step.cancel(false));
  }
}
