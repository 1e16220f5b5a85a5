package dev.slidegate.internal.fleet;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One policy's operations on one key, which are sent together. Its futures complete on a thread
 * that must not be blocked.
 */
final class Request {
  final List<Operation> operations;
  final long createdNanos = System.nanoTime();

  /** The replies, or a failure within the timeout. */
  final CompletableFuture<List<Reply>> replies = new CompletableFuture<>();

  /** What really came of it, which may be known only long after the timeout, or never. */
  final CompletableFuture<List<Reply>> outcome = new CompletableFuture<>();

  Request(List<Operation> operations) {
    this.operations = operations;
  }

  void complete(List<Reply> answers) {
    replies.complete(answers);
    outcome.complete(answers);
  }

  void fail(Throwable failure) {
    replies.completeExceptionally(failure);
    outcome.completeExceptionally(failure);
  }
}
