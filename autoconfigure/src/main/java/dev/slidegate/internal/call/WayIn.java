package dev.slidegate.internal.call;

import static dev.slidegate.internal.call.KeySource.ADDRESS;
import static dev.slidegate.internal.call.KeySource.HEADER;
import static dev.slidegate.internal.call.KeySource.HTTP;
import static dev.slidegate.internal.call.KeySource.USER;

import java.util.Set;

/**
 * Who calls a limited method, which decides what its key can read and whether it can be refused.
 */
public enum WayIn {
  ASYNC("runs on an executor", USER),
  SCHEDULED("is called by the scheduler", USER),
  KAFKA("is a Kafka listener", HEADER),
  JMS("is a JMS listener", HEADER),
  AMQP("is an AMQP listener", HEADER),
  STOMP("handles messages", ADDRESS, USER, HEADER),
  GRPC("is a gRPC method", ADDRESS, USER, HEADER),
  MCP_TOOL("is an MCP tool", ADDRESS, USER, HEADER, HTTP),
  /** Spring AI's own kind of tool, which a model may call with or without MCP. */
  TOOL("is a tool", ADDRESS, USER, HEADER, HTTP),
  /** A handler, or a method that may be called on behalf of anything. */
  OTHER("is a method", ADDRESS, USER, HEADER, HTTP);

  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of
  private final Set<KeySource> sources;

  WayIn(String description, KeySource... sources) {
    this.description = description;
    this.sources = Set.of(sources);
  }

  /** Goes on from the name of a method. */
  public String description() {
    return description;
  }

  public Set<KeySource> sources() {
    return sources;
  }

  public boolean isListener() {
    return this == KAFKA || this == JMS || this == AMQP;
  }
}
