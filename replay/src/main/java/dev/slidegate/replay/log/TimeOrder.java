package dev.slidegate.replay.log;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/*
 * Sorts requests that are nearly in order, and keeps those of one instant as they came. Most arrive
 * in order and pass through a plain queue; only the others pay for a heap.
 *
 * A request is held until the line just read is five minutes later. Going by the latest time ever
 * seen instead, one line with a wrong year would end all sorting.
 */
final class TimeOrder {
  private static final long TOLERANCE_MILLIS = Duration.ofMinutes(5).toMillis();
  private static final int MAX_HELD = 1_000_000;

  private record Straggler(Request request, long arrival) {}

  private final Deque<Request> inOrder = new ArrayDeque<>();
  private final Queue<Straggler> stragglers =
      new PriorityQueue<>(
          Comparator.comparingLong((Straggler each) -> each.request.epochMillis())
              .thenComparingLong(Straggler::arrival));
  private long arrivals;
  private long readMillis;
  private long releasedMillis;

  /** False if it is too late, since a later request has left. */
  boolean add(Request request) {
    if (request.epochMillis() < releasedMillis) {
      return false;
    }
    readMillis = request.epochMillis();
    if (inOrder.isEmpty() || inOrder.getLast().epochMillis() <= readMillis) {
      inOrder.add(request);
    } else {
      stragglers.add(new Straggler(request, arrivals++));
    }
    return true;
  }

  /** The earliest request, if no earlier one is still expected. */
  @Nullable Request poll(boolean logEnded) {
    Request first = inOrder.peek();
    if (first == null) {
      return null; // Every straggler is earlier than the last of the others, and has left.
    }
    Straggler straggler = stragglers.peek();
    Request earliest =
        straggler != null && straggler.request.epochMillis() < first.epochMillis()
            ? straggler.request
            : first;
    if (!logEnded
        && earliest.epochMillis() > readMillis - TOLERANCE_MILLIS
        && inOrder.size() + stragglers.size() < MAX_HELD) {
      return null;
    }
    releasedMillis = earliest.epochMillis();
    return releasedMillis < first.epochMillis() ? stragglers.remove().request : inOrder.remove();
  }
}
