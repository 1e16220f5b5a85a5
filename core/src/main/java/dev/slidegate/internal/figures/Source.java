package dev.slidegate.internal.figures;

import java.util.List;

/** A policy as the figures read it. They only ask, so a decision does nothing for them. */
public interface Source {
  /** The same on every instance, however it is spelt there. */
  String name();

  /** A count since the start, or a level now. */
  long read(Series series);

  Totals totals();

  /** Heaviest first, for a recent minute since the epoch. */
  List<RefusedKey> refusedIn(long minute, int most);
}
