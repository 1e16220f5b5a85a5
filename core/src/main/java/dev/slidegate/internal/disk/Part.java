package dev.slidegate.internal.disk;

import java.io.IOException;

/** Something on the heap that the directory keeps, such as one policy's counts. */
public interface Part {
  /** Takes one of its records at the start. They come in the order in which they were written. */
  void restore(Cursor record) throws IOException;

  /** Writes records that make all of its earlier ones needless. Calls go on meanwhile. */
  void writeAll(Sink sink);
}
