package dev.slidegate.internal.policy;

import dev.slidegate.internal.figures.RefusedKey;
import dev.slidegate.internal.figures.Series;
import dev.slidegate.internal.figures.Source;
import dev.slidegate.internal.figures.Totals;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.KeyStatistics;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.text.Names;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What one policy publishes, and the names under which it does. */
public final class PolicyFigures implements Source {
  public static final String LIMIT = "limit";
  public static final String MODE = "mode";
  public static final String OWN_LIMIT = "own-limit";
  public static final String OWN_MODE = "own-mode";

  private final Policy policy;
  private final SharedState state;
  private final String name;

  /** The totals that are no series. Fullness is in millionths. */
  public enum Total {
    KEYS,
    LONGEST_QUEUE,
    MEDIAN_FULLNESS,
    P99_FULLNESS,
    MAX_FULLNESS,
    WAITS,
    WAITED_MILLIS,
    FALLBACKS
  }

  PolicyFigures(Policy policy, SharedState state) {
    this.policy = policy;
    this.state = state;
    this.name = nameOf(policy);
  }

  public static String nameOf(Policy policy) {
    return Names.canonical(policy.name());
  }

  public static String nameOf(Cause cause) {
    return "rejections." + cause.name();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public long read(Series series) {
    Counts counts = policy.counts();
    return switch (series) {
      case ADMISSIONS -> counts.admissions();
      case REJECTIONS -> counts.rejections();
      case SHADOW_REJECTIONS -> counts.shadowRejections();
      case OVERFLOWS -> policy.local().overflows();
      case QUEUE_LENGTH -> policy.local().lastSnapshot().queueLength();
      case WAITING -> policy.waiting();
      case IN_FLIGHT -> policy.local().openCalls().inFlight();
      case CONCURRENCY_LIMIT -> policy.concurrencyLimit();
    };
  }

  private long read(Total total) {
    KeyStatistics keys = policy.local().lastSnapshot();
    return switch (total) {
      case KEYS -> keys.keys();
      case LONGEST_QUEUE -> keys.queueLongest();
      case MEDIAN_FULLNESS -> Math.round(1e6 * keys.medianFullness());
      case P99_FULLNESS -> Math.round(1e6 * keys.p99Fullness());
      case MAX_FULLNESS -> Math.round(1e6 * keys.maxFullness());
      case WAITS -> policy.counts().waits().count();
      case WAITED_MILLIS -> Math.round(1e3 * policy.counts().waits().totalSeconds());
      case FALLBACKS -> policy.counts().fallbacks();
    };
  }

  @Override
  public Totals totals() {
    Map<String, Long> numbers = new TreeMap<>();
    for (Series series : Series.values()) {
      numbers.put(series.name(), read(series));
    }
    for (Total total : Total.values()) {
      numbers.put(total.name(), read(total));
    }
    for (Cause cause : Cause.values()) {
      numbers.put(nameOf(cause), policy.counts().rejections(cause));
    }
    numbers.values().removeIf(number -> number == 0);

    Map<String, String> texts = new TreeMap<>();
    LiveSettings.Change own = policy.live().onInstance();
    if (own.limit() != null) {
      texts.put(OWN_LIMIT, own.limit().toString());
    }
    if (own.mode() != null) {
      texts.put(OWN_MODE, Names.of(own.mode()));
    }
    if (!numbers.isEmpty() || !texts.isEmpty()) {
      texts.put(LIMIT, policy.settings().limit().toString());
      texts.put(MODE, Names.of(policy.settings().mode()));
    }
    return new Totals(numbers, texts, policy.shares().holdings());
  }

  @Override
  public List<RefusedKey> refusedIn(long minute, int most) {
    return policy.mostRefused().in(minute, most, state::id);
  }
}
