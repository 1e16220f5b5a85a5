package dev.slidegate.internal.waiting;

import dev.slidegate.internal.store.Share;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * The order of one key's waiters. Each share has a line for each weight, in order of arrival, and
 * callers with no share have one line. The queue's lock guards it.
 *
 * The line goes first that would hold least for its weight after its next call. So a small call
 * passes a large one. That alone could starve the large one, so its cost counts for less by whatever
 * others are given while it is first in its line, down to nothing. Its share's holdings run out
 * meanwhile, and then nobody passes it.  Choosing reads every line's holdings.
 */
final class Lines {
  private final Map<@Nullable Share, Line> lines = new HashMap<>(2);

  /** All that shares have been given while this queue has stood, each by its weight. */
  private double given;

  private int size;

  private static final class Line {
    final NavigableMap<Long, Position> positions = new TreeMap<>();
    long permits;

    /** What had been given when its first waiter became that. */
    double givenBefore;

    /** Until then it has no turn and holds nobody up, since only its own share is full. */
    long restsUntilNanos = Long.MIN_VALUE;

    Position first() {
      return positions.firstEntry().getValue();
    }

    long permitsAhead(long ticket) {
      return positions.firstKey() >= ticket
          ? 0
          : positions.lastKey() < ticket ? permits : first().permits();
    }
  }

  /** Lower goes first. A call is due once its cost has been given to others. */
  private record Rank(double load, double due, long ticket) implements Comparable<Rank> {
    private static final Comparator<Rank> ORDER =
        Comparator.comparingDouble(Rank::load)
            .thenComparingDouble(Rank::due)
            .thenComparingLong(Rank::ticket);

    @Override
    public int compareTo(Rank other) {
      return ORDER.compare(this, other);
    }
  }

  private record Next(Line line, Position position, Rank rank) {}

  int size() {
    return size;
  }

  boolean isOneLine() {
    return lines.size() <= 1;
  }

  /** Says whether it is first in its line. */
  boolean add(Position position) {
    Line line = lines.computeIfAbsent(position.share(), unused -> new Line());
    line.positions.put(position.waiter().ticket(), position);
    line.permits += position.permits();
    size++;
    boolean first = line.positions.firstKey() == position.waiter().ticket();
    line.givenBefore = first ? given : line.givenBefore;
    return first;
  }

  @Nullable Position find(@Nullable Share share, Waiter waiter) {
    Line line = lines.get(share);
    return line == null ? null : line.positions.get(waiter.ticket());
  }

  /** Says whether it was first in its line. */
  boolean remove(Position position) {
    Line line = Objects.requireNonNull(lines.get(position.share()));
    boolean first = line.positions.firstKey() == position.waiter().ticket();
    line.positions.remove(position.waiter().ticket());
    line.permits -= position.permits();
    line.givenBefore = first ? given : line.givenBefore;
    size--;
    if (line.positions.isEmpty()) {
      lines.remove(position.share());
    }
    return first;
  }

  void noteGiven(Demand demand) {
    given += demand.wantedByWeight();
  }

  /** At least this many permits are wanted by callers who go first. */
  long permitsAhead(long ticket, @Nullable Demand demand, long nowNanos) {
    Line own = lines.get(demand == null ? null : demand.share());
    long ahead = own == null ? 0 : own.permitsAhead(ticket);
    if (ahead > 0 || lines.size() == (own == null ? 0 : 1)) {
      return ahead;
    }
    Rank rank = rank(demand, own == null ? given : own.givenBefore, ticket);
    return firsts(nowNanos)
        .filter(next -> next.line != own && next.rank.compareTo(rank) < 0)
        .min(Comparator.comparing(Next::rank))
        .map(next -> next.position.permits())
        .orElse(0L);
  }

  /**
   * The waiter whose turn it is, and up to a number of those who follow while permits are spare.
   */
  List<Position> next(long sparePermits, int most, long nowNanos) {
    Queue<Next> candidates = new PriorityQueue<>(Comparator.comparing(Next::rank));
    firsts(nowNanos).forEach(candidates::add);
    List<Position> round = new ArrayList<>();
    long left = sparePermits;
    for (Next next = candidates.poll();
        next != null && round.size() < most;
        next = candidates.poll()) {
      left -= next.position.permits();
      if (left < 0 && !round.isEmpty()) {
        break;
      }
      round.add(next.position);
      follower(next).ifPresent(candidates::add);
    }
    return round;
  }

  /**
   * A share's bound may refuse a call despite spare permits, and a smaller one behind it must not
   * then pass.
   */
  private static Optional<Next> follower(Next next) {
    return Optional.ofNullable(next.line.positions.higherEntry(next.position.waiter().ticket()))
        .map(Map.Entry::getValue)
        .filter(behind -> behind.demand() == null || behind.permits() >= next.position.permits())
        .map(
            behind -> {
              double more = behind.demand() == null ? 0 : behind.demand().wantedByWeight();
              return new Next(
                  next.line,
                  behind,
                  new Rank(next.rank.load + more, next.rank.due + more, behind.waiter().ticket()));
            });
  }

  private Stream<Next> firsts(long nowNanos) {
    return lines.values().stream()
        .filter(line -> line.restsUntilNanos <= nowNanos)
        .map(
            line ->
                new Next(
                    line,
                    line.first(),
                    rank(line.first().demand(), line.givenBefore, line.first().waiter().ticket())));
  }

  private Rank rank(@Nullable Demand demand, double givenBefore, long ticket) {
    if (demand == null) {
      return new Rank(0, givenBefore, ticket);
    }
    double due = givenBefore + demand.wantedByWeight();
    return new Rank(demand.heldByWeight() + Math.max(0, due - given), due, ticket);
  }

  void rest(@Nullable Share share, long untilNanos) {
    Line line = lines.get(share);
    if (line != null) {
      line.restsUntilNanos = untilNanos;
    }
  }

  void endRests() {
    lines.values().forEach(line -> line.restsUntilNanos = Long.MIN_VALUE);
  }

  /** When the first of the resting lines goes on, or {@link Long#MAX_VALUE}. */
  long firstRestEndNanos() {
    return lines.values().stream()
        .mapToLong(line -> line.restsUntilNanos)
        .filter(nanos -> nanos != Long.MIN_VALUE)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** The last of the longest line, if that would still be no shorter than a newcomer's. */
  @Nullable Position toMakeRoomFor(Share share) {
    Line own = lines.get(share);
    int ownSize = own == null ? 0 : own.positions.size();
    return lines.values().stream()
        .filter(line -> line.positions.size() > ownSize + 1)
        .max(Comparator.comparingInt(line -> line.positions.size()))
        .map(line -> line.positions.lastEntry().getValue())
        .filter(last -> last.demand() != null && !last.waiter().caller().isListener())
        .orElse(null);
  }

  List<Waiter> waiters() {
    return lines.values().stream()
        .flatMap(line -> line.positions.values().stream())
        .map(Position::waiter)
        .toList();
  }
}
