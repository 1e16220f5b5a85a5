package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.EventLoops;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Limits a method that returns a {@link CompletionStage}. Every failure goes through the result. A
 * caller who cancels the result, or lets it time out, no longer wants the call.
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

  private static void run(
      LimitedCall call, Admission admission, CompletableFuture<@Nullable Object> result) {
    try {
      Consumer<Ending> end = call.begin(admission);
      CompletionStage<?> work = work(call, admission);
      var unused =
          work.whenComplete(
              (value, thrown) -> {
                end.accept(Ending.of(value, thrown));
                if (thrown == null) {
                  result.complete(value);
                } else {
                  result.completeExceptionally(thrown);
                }
              });
      if (admission.isOpen()) {
        // Not every stage can be cancelled, and this one may never complete.
        var unusedToo = result.whenComplete((value, thrown) -> end.accept(Ending.cancelled()));
      }
      if (work instanceof Future<?> task) {
        cancelWith(result, task);
      }
    } catch (RuntimeException e) {
      admission.end(Ending.of(null, e));
      result.completeExceptionally(e);
    }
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
