package dev.slidegate.internal.rule;

import org.jspecify.annotations.Nullable;

/**
 * How a policy's refusals are answered over HTTP.
 *
 * @param message null for the standard text
 */
public record RefusalSettings(int status, @Nullable String message) {
  public static final RefusalSettings DEFAULT = new RefusalSettings(429, null);
}
