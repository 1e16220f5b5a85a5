package dev.slidegate.internal.aop;

import dev.slidegate.internal.http.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * A refusal in words for a language model, which gets nothing of a tool's exception but its
 * message.
 */
final class ToolError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private ToolError(String message, @Nullable Throwable cause) {
    super(message, cause, false, false);
  }

  /** Of what an MCP tool throws, Spring AI joins the message and that of the root cause. */
  static ToolError of(Refusal refusal, boolean thrownByMcpTool) {
    return thrownByMcpTool
        ? new ToolError(refusal.text(), new ToolError(refusal.advice(), null))
        : new ToolError(refusal.inWords(), refusal.cause());
  }
}
