package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.text.KeyDigests;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/*
 * What the shared store lately said to calls that took nothing, so that a flood is answered here. An answer
 * lasts until its wait is over and at most a second, for the same limit, share, cost and queue.
 *
 * A higher cost would be refused too but may have to wait longer, so the store is asked again for a
 * true retryAfter. Only once a key has used up its few answers does a lower cost's stand in.
 *
 * A refusal can be overtaken by a refund while it travels. Each key has a stamp, shared with
 * others, that forgetting changes; an answer is kept only if the stamp is the one from before it
 * was asked for.
 */
final class RefusalCache {
  private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int MAX_KEYS = 10_000;
  private static final int MAX_ANSWERS = 8;

  private static final int STAMPS = 256;

  private final TimeSource time;
  private final ConcurrentHashMap<String, List<Note>> notes = new ConcurrentHashMap<>();
  private final AtomicLongArray stamps = new AtomicLongArray(STAMPS);

  /** A question on its way to the store. */
  record Question(
      String key, @Nullable Share share, long ahead, long cost, long stamp, long askedNanos) {}

  /**
   * The store answered between asking and hearing: the one ends the note, the other dates its wait.
   */
  private record Note(
      @Nullable Share share,
      long ahead,
      long cost,
      Reply answer,
      long shareWaitNanos,
      long heardNanos,
      long endNanos) {
    boolean isLive(long nowNanos) {
      return nowNanos - endNanos < 0;
    }

    StoreDecision decision(long nowNanos) {
      long ageNanos = Math.max(0, nowNanos - heardNanos);
      return answer.untaken(ageNanos).withShare(shareWaitNanos - ageNanos, true);
    }
  }

  RefusalCache(TimeSource time) {
    this.time = time;
  }

  @Nullable StoreDecision recall(
      String key, @Nullable Share share, Limit limit, long ahead, long cost) {
    List<Note> known = notes.get(id(key));
    if (known == null) {
      return null;
    }
    long nowNanos = time.nanos();
    Note nearest = null;
    int alike = 0;
    for (Note note : known) {
      if (note.answer.limit().equals(limit)
          && Objects.equals(note.share, share)
          && note.ahead == ahead
          && note.isLive(nowNanos)) {
        if (note.cost == cost) {
          return note.decision(nowNanos);
        }
        alike++;
        if (note.answer.waitNanos() > 0
            && note.cost < cost
            && (nearest == null || note.cost > nearest.cost)) {
          nearest = note;
        }
      }
    }
    return nearest != null && alike == MAX_ANSWERS ? nearest.decision(nowNanos) : null;
  }

  Question ask(String key, @Nullable Share share, long ahead, long cost) {
    return new Question(key, share, ahead, cost, stamps.get(stripe(key)), time.nanos());
  }

  void remember(Question question, Reply answer, long shareWaitNanos) {
    if (notes.size() >= MAX_KEYS && !notes.containsKey(id(question.key))) {
      return;
    }
    long nowNanos = time.nanos();
    long waitNanos = Math.max(answer.waitNanos(), shareWaitNanos);
    long lifeNanos = waitNanos > 0 ? Math.min(waitNanos, MAX_AGE_NANOS) : MAX_AGE_NANOS;
    Note note =
        new Note(
            question.share,
            question.ahead,
            question.cost,
            answer,
            shareWaitNanos,
            nowNanos,
            question.askedNanos + lifeNanos);
    notes.compute(
        id(question.key),
        (unused, known) ->
            stamps.get(stripe(question.key)) == question.stamp
                ? with(note, known == null ? List.of() : known, nowNanos)
                : known);
  }

  /** After an admission, which makes the key's waits longer and its readings lower. */
  void outdate(String key) {
    notes.remove(id(key));
  }

  /** After a refund or a reset has been submitted, which may turn a refusal into an admission. */
  void forget(String key) {
    stamps.incrementAndGet(stripe(key));
    outdate(key);
  }

  void forgetAll() {
    for (int stripe = 0; stripe < STAMPS; stripe++) {
      stamps.incrementAndGet(stripe);
    }
    notes.clear();
  }

  void sweep() {
    long nowNanos = time.nanos();
    notes.values().removeIf(known -> known.stream().noneMatch(note -> note.isLive(nowNanos)));
  }

  private static List<Note> with(Note newest, List<Note> known, long nowNanos) {
    List<Note> kept = new ArrayList<>();
    kept.add(newest);
    for (Note note : known) {
      boolean replaced =
          note.answer.limit().equals(newest.answer.limit())
              && Objects.equals(note.share, newest.share)
              && note.ahead == newest.ahead
              && note.cost == newest.cost;
      if (kept.size() < MAX_ANSWERS && !replaced && note.isLive(nowNanos)) {
        kept.add(note);
      }
    }
    return kept;
  }

  private static String id(String key) {
    return KeyDigests.shortened(key);
  }

  private static int stripe(String key) {
    return key.hashCode() & (STAMPS - 1);
  }
}
