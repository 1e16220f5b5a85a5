package dev.slidegate.internal.http;

import org.jspecify.annotations.Nullable;

/** How the application reads an API version, which Spring Framework 7 lets it put into the path. */
public interface ApiVersions {

  /** The version as the request spells it. Throws, or gives null, if it has none. */
  @Nullable String requested(IncomingExchange exchange);

  /** Equal for all spellings of one version. Throws for text that is none. */
  Object parse(String text);
}
