package dev.slidegate.internal.redis.script;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.redis.link.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One thing asked about one policy's key, in a part for each Redis key, and its reply to come. */
public final class Request {
  /** Where a part says what follows it, and its values. */
  private static final int FOLLOWS = 2;

  private static final byte SAME_REQUEST = 1;
  private static final byte SAME_GROUP = 2;

  private final String route;
  private final Limit limit;
  private final ScriptClock clock;
  private final List<Part> parts = new ArrayList<>(1);
  private final List<String> keys = new ArrayList<>(1);
  final List<byte[]> arguments = new ArrayList<>(1);
  private final CompletableFuture<Reply> reply = new CompletableFuture<>();
  private int replyBytes;

  Request(String route, Limit limit, ScriptClock clock) {
    this.route = route;
    this.limit = limit;
    this.clock = clock;
  }

  String route() {
    return route;
  }

  void add(Part part, String key, @Nullable String sideKey, byte[] argument) {
    if (!parts.isEmpty()) {
      isFollowedBy(SAME_REQUEST);
    }
    parts.add(part);
    keys.add(key);
    if (sideKey != null) {
      keys.add(sideKey);
    }
    arguments.add(argument);
    replyBytes += Reply.bytes(part.sizeIn(limit));
  }

  private void isFollowedBy(byte next) {
    arguments.get(arguments.size() - 1)[FOLLOWS] = next;
  }

  /** Completes on a thread that must not be blocked, once a command with this request has ended. */
  public CompletableFuture<Reply> reply() {
    return reply;
  }

  public Command alone() {
    return together(List.of(this));
  }

  /** One command in which every take is taken, or none. Its keys must all be on one server. */
  public static Command together(List<Request> group) {
    List<String> keys = new ArrayList<>();
    List<byte[]> arguments = new ArrayList<>();
    int replyBytes = 0;
    for (int i = 0; i < group.size(); i++) {
      Request request = group.get(i);
      if (i < group.size() - 1) {
        request.isFollowedBy(SAME_GROUP);
      }
      keys.addAll(request.keys);
      arguments.addAll(request.arguments);
      replyBytes += request.replyBytes;
    }
    Command command =
        Command.batched(DecidingScript.SCRIPT, group.get(0).route, keys, arguments, replyBytes);
    var unused =
        command
            .reply()
            .whenComplete(
                (bytes, failure) -> {
                  for (Request request : group) {
                    if (failure == null) {
                      request.reply.complete(
                          new Reply(request.limit, request.parts, bytes, request.clock));
                    } else {
                      request.reply.completeExceptionally(failure);
                    }
                  }
                });
    return command;
  }
}
