package dev.slidegate.internal.redis.script;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import java.util.List;

/** What of a limit is kept in one Redis key. */
enum Part {
  ROLLING,
  CALENDAR,
  PLACES;

  static final List<Part> ALL = List.of(values());

  static Part of(Rate rate) {
    return switch (rate.kind()) {
      case ROLLING -> ROLLING;
      case DAY, WEEK, MONTH -> CALENDAR;
      case CONCURRENT -> PLACES;
    };
  }

  /** How many of a limit's quotas are kept here. */
  int sizeIn(Limit limit) {
    int size = 0;
    for (int index = 0; index < limit.size(); index++) {
      size += of(limit.rate(index)) == this ? 1 : 0;
    }
    return size;
  }
}
