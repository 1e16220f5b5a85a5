package dev.slidegate.internal.http;

/** Which headers tell a client about its limits. */
public enum HeaderStyle {
  /** {@code RateLimit} and {@code RateLimit-Policy}. */
  STANDARD,
  /** The same two, as draft 12 spells them. */
  DRAFT_12,
  /** {@code X-RateLimit-Limit}, {@code -Remaining} and {@code -Reset}. */
  LEGACY,
  BOTH,
  NONE
}
