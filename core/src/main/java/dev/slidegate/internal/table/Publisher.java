package dev.slidegate.internal.table;

import java.util.List;

/** Gives the rows that ride on a poll of the shared tables. They may be lost unnoticed. */
public interface Publisher {
  /**
   * Is called by one thread, every few seconds while the store answers.
   *
   * @param current whether the copies were up to date a poll ago, which after an outage they are
   *     not
   * @param leaving whether this instance is shutting down
   */
  List<Row> due(boolean current, boolean leaving);
}
