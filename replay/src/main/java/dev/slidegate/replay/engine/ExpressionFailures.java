package dev.slidegate.replay.engine;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Counts the expressions that threw, so that one odd request does not end the replay. */
final class ExpressionFailures {
  private long count;
  private @Nullable RuntimeException first;

  /** Null if it throws. */
  <T> @Nullable T attempt(Supplier<T> evaluation) {
    try {
      return evaluation.get();
    } catch (RuntimeException e) {
      note(e);
      return null;
    }
  }

  private synchronized void note(RuntimeException failure) {
    if (count++ == 0) {
      first = failure;
    }
  }

  synchronized List<String> warnings() {
    if (first == null) {
      return List.of();
    }
    return List.of(
        "An expression failed on %s of the requests, which would have been errors. One: %s"
            .formatted(
                count,
                Stream.of(first, NestedExceptionUtils.getMostSpecificCause(first))
                    .map(Throwable::getMessage)
                    .distinct()
                    .collect(Collectors.joining(": "))));
  }
}
