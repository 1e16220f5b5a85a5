package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Limits a method that returns a {@link CompletionStage}. Every failure goes through the result.
 */
final class FutureCalls {
  private FutureCalls() {}

  static CompletableFuture<@Nullable Object> invoke(Supplier<LimitedCall> preparation) {
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    try {
      LimitedCall call = preparation.get();
      CompletableFuture<Admission> admission = call.acquireAsync();
      cancelWith(result, admission);
      var unused =
          admission.whenComplete((answer, failure) -> answer(call, answer, failure, result));
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
    return result;
  }

  private static void answer(
      LimitedCall call,
      @Nullable Admission admission,
      @Nullable Throwable failure,
      CompletableFuture<@Nullable Object> result) {
    if (admission == null) {
      result.completeExceptionally(Objects.requireNonNull(failure));
      return;
    }
    try {
      call.reported(admission);
      Object answer = call.answerLater(admission);
      CompletionStage<?> stage =
          answer == null ? CompletableFuture.completedStage(null) : (CompletionStage<?>) answer;
      var unused =
          stage.whenComplete(
              (value, thrown) -> {
                call.end(admission, value, thrown);
                if (thrown == null) {
                  result.complete(value);
                } else {
                  result.completeExceptionally(thrown);
                }
              });
      if (stage instanceof Future<?> work) {
        cancelWith(result, work);
      }
    } catch (Throwable thrown) {
      result.completeExceptionally(thrown);
    }
  }

  /** A caller who cancels the result, or lets it time out, no longer wants the step. */
  private static void cancelWith(CompletableFuture<@Nullable Object> result, Future<?> step) {
    var unused = result.whenComplete((value, thrown) -> step.cancel(false));
  }
}
