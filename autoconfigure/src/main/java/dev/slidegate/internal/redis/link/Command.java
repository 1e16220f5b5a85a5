package dev.slidegate.internal.redis.link;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Work for a script, and its reply to come. */
public final class Command {
  private static final int ALONE = -1;

  final Script script;
  final String route;
  final List<String> keys;
  final List<byte[]> arguments;
  final int replyBytes;
  final long createdNanos = System.nanoTime();
  final CompletableFuture<ByteBuffer> reply = new CompletableFuture<>();

  /** Whether it may take a few seconds, whatever the timeout of decisions. */
  boolean patient;

  /** When it began to wait for its turn, on the {@link Watchdog}'s clock. */
  long queuedNanos;

  private Command(
      Script script, String route, List<String> keys, List<byte[]> arguments, int replyBytes) {
    this.script = script;
    this.route = route;
    this.keys = keys;
    this.arguments = arguments;
    this.replyBytes = replyBytes;
  }

  /**
   * A command that may share a call with others. All of them are for one script, which is given a
   * route and each command's keys, then each command's arguments and a random number. It returns
   * their replies joined. Commands with the same route are run, and answered, in order.
   *
   * @param route a key that chooses the server, and has the hash tag of the other keys
   */
  public static Command batched(
      Script script, String route, List<String> keys, List<byte[]> arguments, int replyBytes) {
    return new Command(script, route, keys, arguments, replyBytes);
  }

  /** A call of its own, which its first key routes. */
  static Command alone(Script script, List<String> keys, List<byte[]> arguments) {
    return new Command(script, keys.get(0), keys.subList(1, keys.size()), arguments, ALONE);
  }

  static Command alone(Script script, List<String> keys, String... arguments) {
    return alone(
        script,
        keys,
        Arrays.stream(arguments).map(text -> text.getBytes(StandardCharsets.UTF_8)).toList());
  }

  /** Completes on a thread that must not be blocked. */
  public CompletableFuture<ByteBuffer> reply() {
    return reply;
  }

  Command patiently() {
    patient = true;
    return this;
  }

  boolean isBatched() {
    return replyBytes != ALONE;
  }

  /** What a cluster hashes of its route. */
  String hashTag() {
    int open = route.indexOf('{');
    return open < 0 ? route : route.substring(open + 1, route.indexOf('}', open));
  }

  /** Blocks for the reply, and throws a {@link CompletionException} if there is none. */
  String awaitText() {
    return StandardCharsets.US_ASCII.decode(reply.join()).toString();
  }
}
