package dev.slidegate.internal.redis.link;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** One run of a script, for one command or several. */
final class Call {
  /** A script adds an argument's index to this, and a double holds the sum exactly. */
  private static final long SEEDS = 1L << 52;

  static final long NOT_TIMED = -1;

  final List<Command> commands = new ArrayList<>();

  /** Whether the client has been given it. */
  volatile boolean sent;

  /** On the {@link Watchdog}'s clock. This and the next are guarded by the batcher. */
  long sentNanos = NOT_TIMED;

  boolean overdue;

  Command first() {
    return commands.get(0);
  }

  byte[][] keys() {
    List<byte[]> keys = new ArrayList<>(commands.size() + 1);
    keys.add(ascii(first().route));
    for (Command command : commands) {
      for (String key : command.keys) {
        keys.add(ascii(key));
      }
    }
    return keys.toArray(byte[][]::new);
  }

  byte[][] arguments() {
    List<byte[]> arguments = new ArrayList<>(commands.size() + 1);
    for (Command command : commands) {
      arguments.addAll(command.arguments);
    }
    if (first().isBatched()) {
      arguments.add(ascii(Long.toString(ThreadLocalRandom.current().nextLong(SEEDS))));
    }
    return arguments.toArray(byte[][]::new);
  }

  void deliver(byte[] replies) {
    int offset = 0;
    for (Command command : commands) {
      int length = command.isBatched() ? command.replyBytes : replies.length;
      command.reply.complete(ByteBuffer.wrap(replies, offset, length));
      offset += length;
    }
  }

  void fail(Throwable failure) {
    commands.forEach(command -> command.reply.completeExceptionally(failure));
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }
}
