package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.text.Names;

/** The one script that decides for every policy, so that a call's policies share a round trip. */
@SuppressWarnings("EnumOrdinal") // The numbers are sent with the script, and never stored.
final class DecidingScript {
  private static final int CALENDAR = Algorithm.values().length;
  private static final int PLACES = CALENDAR + 1;

  private static final int NOTICES = PLACES + 1;

  static final Script SCRIPT = join();

  private DecidingScript() {}

  /** The script's number for a kind of window. */
  static int kind(Part part, Algorithm algorithm) {
    return switch (part) {
      case ROLLING -> algorithm.ordinal();
      case CALENDAR -> CALENDAR;
      case PLACES -> PLACES;
      case NOTICES -> NOTICES;
    };
  }

  private static Script join() {
    StringBuilder text = new StringBuilder(Script.source("prelude") + Script.source("usual-take"));
    for (Algorithm algorithm : Algorithm.values()) {
      String shared = algorithm.isBucket() ? Script.source("recent") + Script.source("bucket") : "";
      text.append(define(algorithm.ordinal(), shared + Script.source(Names.of(algorithm))));
    }
    text.append(define(CALENDAR, Script.source("calendar")));
    text.append(define(PLACES, Script.source("places")));
    text.append(define(NOTICES, Script.source("notices")));
    return Script.of(text.append(Script.source("decide")).toString());
  }

  private static String define(int kind, String source) {
    return "kinds[" + kind + "] = function()\n" + source + "end\n";
  }
}
