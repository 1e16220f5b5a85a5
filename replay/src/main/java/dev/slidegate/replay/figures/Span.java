package dev.slidegate.replay.figures;

/** The lengths of time over which every log's peaks are told. */
public enum Span {
  SECOND("1s", 1000),
  MINUTE("1m", 60_000),
  HOUR("1h", 3_600_000);

  private final String text;
  private final long millis;

  Span(String text, long millis) {
    this.text = text;
    this.millis = millis;
  }

  static Peaks newPeaks() {
    return new Peaks(SECOND.millis, MINUTE.millis, HOUR.millis);
  }

  /** Its place in {@link #newPeaks}. */
  @SuppressWarnings("EnumOrdinal")
  public int index() {
    return ordinal();
  }

  @Override
  public String toString() {
    return text;
  }
}
