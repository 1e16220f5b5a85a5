package dev.slidegate.internal.redis.link;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Walks one server's keys from inside a script, where a proxy cannot object and no client's cursor
 * holds on to a pooled connection.
 */
final class Scan {
  /** How many keys one step looks at. */
  static final int STEP = 500;

  static final Script SCRIPT = Script.named("scan");

  private Scan() {}

  /**
   * Blocks until the walk is done.
   *
   * @param unlinks whether the script deletes what it finds, which only a server without slots
   *     allows
   * @param server runs {@link #SCRIPT} with some arguments
   * @param found is given the names that were not deleted
   */
  static void walk(
      String pattern, boolean unlinks, Function<String[], String> server, Consumer<String> found) {
    String cursor = "0";
    do {
      String[] arguments = {cursor, pattern, Integer.toString(STEP), unlinks ? "unlink" : "list"};
      List<String> words = List.of(server.apply(arguments).split(" ", -1));
      cursor = words.get(0);
      words.subList(1, words.size()).forEach(found);
    } while (!cursor.equals("0"));
  }
}
