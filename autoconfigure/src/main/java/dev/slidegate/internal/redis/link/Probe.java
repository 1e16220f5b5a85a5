package dev.slidegate.internal.redis.link;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds out whether a link can serve decisions, by making some, and how its keys are laid out. A
 * ping would pass on a server that is read-only or forbids a command. Its methods block, and throw
 * a {@link CompletionException} with the cause.
 */
final class Probe {
  private static final Script MARKS = Script.named("marks");

  /** So many keys all fall to one of a proxy's servers only if it has nearly all the weight. */
  private static final int MARKED_KEYS = 64;

  /** Leaves most of an application's connection pool to the application. */
  private static final int POOLED_CALLS = 4;

  private static final int TIMED_TRIES = 3;

  private final String ownKeys;
  private final Function<String, Command> decisions;
  private final long timeoutNanos;

  /**
   * @param ownKeys how the names of keys that belong to no policy start
   * @param decisions makes a command for keys with a given hash tag
   */
  Probe(String ownKeys, Function<String, Command> decisions, long timeoutNanos) {
    this.ownKeys = ownKeys;
    this.decisions = decisions;
    this.timeoutNanos = timeoutNanos;
  }

  /** Throws unless the server of this hash tag decides, and at least once within the timeout. */
  void check(Batcher batcher, String hashTag) {
    Command first = batcher.submit(decisions.apply(hashTag).patiently());
    first.reply.join();
    boolean quick = System.nanoTime() - first.createdNanos < timeoutNanos;
    for (int tries = 0; !quick && tries < TIMED_TRIES; tries++) {
      quick =
          batcher
              .submit(decisions.apply(hashTag))
              .reply
              .handle((reply, failure) -> failure == null)
              .join();
    }
    if (!quick) {
      throw new CompletionException(
          new TimeoutException(
              "A round trip takes longer than slidegate.redis.timeout, which is "
                  + timeoutNanos / 1_000_000
                  + " ms"));
    }
  }

  /** Marks many keys in one call, and looks for each in a call of its own. */
  Layout layout(Batcher batcher) {
    if (batcher.link().isCluster()) {
      return Layout.SLOTS;
    }
    List<String> keys = scatteredKeys(ownKeys, MARKED_KEYS);
    try {
      batcher.submit(Command.alone(MARKS, keys, "set").patiently()).reply.join();
    } catch (CompletionException e) {
      if (Script.failedWith("CROSSSLOT", e)) {
        return Layout.SLOTS;
      }
      throw e;
    }
    List<String> found =
        askEach(batcher, keys, key -> Command.alone(MARKS, List.of(key), "remove"));
    return found.contains("0") ? Layout.PROXY : Layout.SINGLE;
  }

  /** One key on each of a proxy's servers. All try to claim one name, and one a server succeeds. */
  List<String> keyOnEachServer(Batcher batcher) {
    List<String> keys = scatteredKeys(ownKeys, 16 * MARKED_KEYS);
    String claim = keys.get(0);
    List<String> claimed =
        askEach(batcher, keys, key -> Command.alone(MARKS, List.of(key, claim), "claim"));
    return IntStream.range(0, keys.size())
        .filter(i -> claimed.get(i).equals("1"))
        .mapToObj(keys::get)
        .toList();
  }

  /** The name of a key that is never written. */
  String absentKey() {
    return ownKeys + "absent";
  }

  private static List<String> askEach(
      Batcher batcher, List<String> keys, Function<String, Command> question) {
    int atOnce = batcher.link().pipelines() ? keys.size() : POOLED_CALLS;
    List<String> answers = new ArrayList<>();
    for (int from = 0; from < keys.size(); from += atOnce) {
      keys.stream()
          .skip(from)
          .limit(atOnce)
          .map(key -> batcher.submit(question.apply(key).patiently()))
          .toList()
          .forEach(command -> answers.add(command.awaitText()));
    }
    return answers;
  }

  private static List<String> scatteredKeys(String start, int count) {
    return Stream.generate(() -> start + "mark|{" + UUID.randomUUID() + "}").limit(count).toList();
  }
}
