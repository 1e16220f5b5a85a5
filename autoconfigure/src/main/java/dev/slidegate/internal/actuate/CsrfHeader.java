package dev.slidegate.internal.actuate;

import org.jspecify.annotations.Nullable;

/** The header that the dashboard must send with a write, where CSRF protection is on. */
public record CsrfHeader(String name, String token) {
  /** Knows the header for the request that the current thread serves. */
  @FunctionalInterface
  public interface Source {
    Source NONE = () -> null;

    @Nullable CsrfHeader current();
  }
}
