package dev.slidegate.internal.call;

/** What a key form reads. Each way in supplies some of these. */
public enum KeySource {
  ADDRESS("a client's address"),
  USER("a user"),
  HEADER("a header"),
  /** The method, path, parameters or host of an {@link HttpExchange}. */
  HTTP("an HTTP request");

  private final String description;

  KeySource(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }
}
