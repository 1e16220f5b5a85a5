package dev.slidegate.internal.call;

/** What a key form reads. Each way in supplies some of these. */
public enum KeySource {
  ADDRESS,
  USER,
  HEADER,
  /** The method, path, parameters or host of an {@link HttpExchange}. */
  HTTP
}
