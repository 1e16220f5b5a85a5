package dev.slidegate.internal.store;

/** Where a policy's windows are kept. */
public enum StoreKind {
  MEMORY("Memory"),
  REDIS("Redis"),
  JDBC("The database");

  private final String title;

  StoreKind(String title) {
    this.title = title;
  }

  /** Its name at the start of a sentence. */
  public String title() {
    return title;
  }
}
