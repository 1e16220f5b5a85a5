package dev.slidegate.internal.redis;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The servers behind one client: how keys are spread over them, and walks over all their keys. Its
 * methods block, and throw a {@link CompletionException} with the cause.
 */
final class Servers {
  /** How many keys one step of a walk looks at. */
  static final int SCAN_STEP = 500;

  private static final Script MARKS = Script.named("marks");
  private static final Script SCAN = Script.named("scan");
  private static final long PATIENCE_SECONDS = 10;

  /** So many keys all fall to one of a proxy's servers only if it has nearly all the weight. */
  private static final int MARKED_KEYS = 64;

  /** Leaves most of an application's connection pool to the application. */
  private static final int POOLED_CALLS = 4;

  /** What one script call may name. */
  enum Layout {
    /** One server has all keys. */
    SINGLE,
    /** A call's keys must share a slot: a cluster, or a sharded service behind one address. */
    SLOTS,
    /** A proxy sends a call to its first key's server, and does not look at the other keys. */
    PROXY
  }

  private final Client client;
  private final String ownKeys;

  /** Takes how the names of keys that belong to no policy start. */
  Servers(Client client, String ownKeys) {
    this.client = client;
    this.ownKeys = ownKeys;
  }

  /** The name of a key that is never written. */
  static String absentKey(String ownKeys) {
    return ownKeys + "absent";
  }

  /** Marks many keys in one call, and looks for each in a call of its own. */
  Layout layout() {
    if (client.isCluster()) {
      return Layout.SLOTS;
    }
    List<String> keys = scatteredKeys(MARKED_KEYS);
    try {
      await(client.text(MARKS, keys, "set"));
    } catch (CompletionException e) {
      if (RedisErrors.has("CROSSSLOT", e)) {
        return Layout.SLOTS;
      }
      throw e;
    }
    return askEach(keys, key -> client.text(MARKS, List.of(key), "remove")).contains("0")
        ? Layout.PROXY
        : Layout.SINGLE;
  }

  /** The policy by which a full server drops any key, or nothing if it has none or will not say. */
  String evictionOfAllKeys() {
    return await(client.text(MARKS, List.of(absentKey(ownKeys)), "eviction"));
  }

  /** Has {@code scan.lua} do something with every key that matches, a few at a time. */
  void forEachKey(Layout layout, String pattern, String action) {
    if (layout == Layout.SLOTS) {
      client.scan(
          pattern,
          absentKey(ownKeys),
          names -> askEach(names, name -> client.text(SCAN, List.of(name), action)));
      return;
    }
    for (String route : layout == Layout.PROXY ? keyOnEachServer() : List.of(absentKey(ownKeys))) {
      walk(client, route, pattern, action, names -> {});
    }
  }

  /**
   * Walks one server's keys from inside a script, where a proxy cannot object and no cursor holds a
   * connection.
   */
  static void walk(
      Client client, String route, String pattern, String action, Consumer<List<String>> listed) {
    String cursor = "0";
    do {
      List<String> words =
          List.of(
              await(client.text(SCAN, List.of(route), action, cursor, pattern, SCAN_STEP))
                  .split(" ", -1));
      cursor = words.get(0);
      listed.accept(words.subList(1, words.size()));
    } while (!cursor.equals("0"));
  }

  /** One key on each of a proxy's servers. All try to claim one name, and one a server succeeds. */
  private List<String> keyOnEachServer() {
    List<String> keys = scatteredKeys(16 * MARKED_KEYS);
    List<String> claimed =
        askEach(keys, key -> client.text(MARKS, List.of(key, keys.get(0)), "claim"));
    return IntStream.range(0, keys.size())
        .filter(i -> claimed.get(i).equals("1"))
        .mapToObj(keys::get)
        .toList();
  }

  private List<String> askEach(
      List<String> keys, Function<String, CompletableFuture<String>> question) {
    int atOnce = client.pipelines() ? keys.size() : POOLED_CALLS;
    List<String> answers = new ArrayList<>();
    for (int from = 0; from < keys.size(); from += atOnce) {
      keys.stream()
          .skip(from)
          .limit(atOnce)
          .map(question)
          .toList()
          .forEach(answer -> answers.add(await(answer)));
    }
    return answers;
  }

  static <T> T await(CompletableFuture<T> reply) {
    return reply.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
  }

  private List<String> scatteredKeys(int count) {
    return Stream.generate(() -> ownKeys + "mark|{" + UUID.randomUUID() + "}")
        .limit(count)
        .toList();
  }
}
