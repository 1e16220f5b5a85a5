package dev.slidegate.internal.http;

/** Which headers tell a client about its limits. */
public enum HeaderStyle {
  /** {@code RateLimit} and {@code RateLimit-Policy}. */
  STANDARD,
  /** {@code X-RateLimit-Limit}, {@code -Remaining} and {@code -Reset}. */
  LEGACY,
  BOTH,
  NONE
}
