package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;

/** What of a key's state is kept in one Redis key. */
enum Part {
  ROLLING,
  CALENDAR,
  PLACES,
  NOTICES;

  static Part of(Rate rate) {
    return rate.kind().isCalendar() ? CALENDAR : ROLLING;
  }

  /** How many windows of a limit are kept here. */
  int sizeIn(Limit limit) {
    int size = this == PLACES && limit.hasPlaces() ? 1 : 0;
    for (int index = 0; index < limit.rateCount(); index++) {
      size += of(limit.rate(index)) == this ? 1 : 0;
    }
    return size;
  }
}
