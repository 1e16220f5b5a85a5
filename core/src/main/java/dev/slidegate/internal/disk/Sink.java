package dev.slidegate.internal.disk;

/** Takes records. */
public interface Sink {
  /** The address of a record that was not stored. */
  long NOWHERE = 0;

  /** Gives the address of the record's first tally. The others follow, eight bytes apart. */
  long write(Draft record);
}
