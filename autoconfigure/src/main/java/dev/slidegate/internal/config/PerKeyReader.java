package dev.slidegate.internal.config;

import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.limit.RateParser;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.Thresholds;
import dev.slidegate.internal.rule.LookupSettings;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Reads what a policy does about single keys: bans, events, labels and places. */
final class PerKeyReader {
  private static final Pattern SHARE = Pattern.compile("(\\d{1,3}) ?%");

  private PerKeyReader() {}

  /** The function gives a setting's text with its place, or null if there is no text. */
  static PerKeySettings read(
      SlidegateProperties.Policy typed,
      BiFunction<String, @Nullable String, @Nullable Setting> settings,
      LookupSettings lookup,
      Limit limit) {
    Setting notifyAt = settings.apply("notify-at", typed.notifyAt());
    if (notifyAt != null && !limit.isUnlimited() && !Thresholds.canMeasure(limit)) {
      throw new SettingException(
          notifyAt.where()
              + " has nothing to measure, since the limit is only a pace or a number of calls in flight",
          "Add a quota to the limit, such as 100000/month, or remove notify-at.");
    }
    Setting maxHold = settings.apply("max-hold", typed.maxHold());
    return new PerKeySettings(
        ban(
            settings.apply("ban-after", typed.banAfter()),
            settings.apply("ban-for", typed.banFor())),
        notifyAt == null ? List.of() : notifyAt.read(PerKeyReader::percents),
        typed.showKeys(),
        maxHold == null
            ? PerKeySettings.DEFAULT.maxHoldNanos()
            : maxHold.read(PerKeyReader::someTime),
        lookup.givesOwnLimits());
  }

  private static PerKeySettings.@Nullable Ban ban(
      @Nullable Setting after, @Nullable Setting duration) {
    if (after != null && duration != null) {
      return new PerKeySettings.Ban(
          after.read(PerKeyReader::refusals), duration.read(PerKeyReader::someTime));
    }
    Setting alone = after != null ? after : duration;
    if (alone != null) {
      throw new SettingException(
          alone.where() + " stands alone, so nobody would be banned",
          "Set both, as in ban-after: 20/1m and ban-for: 15m.");
    }
    return null;
  }

  private static Rate refusals(String text) {
    RateParser.Parts parts = RateParser.parse(text);
    List<Rate> rates = parts.rates();
    if (parts.places() != null
        || rates.size() != 1
        || rates.get(0).kind() != Rate.Kind.ROLLING
        || rates.get(0).count() == 0) {
      throw new SettingException(
          "is not one count of refusals within a time", "Write it like 20/1m.");
    }
    return rates.get(0);
  }

  private static long someTime(String text) {
    long nanos = Durations.parseNanos(text);
    if (nanos == 0) {
      throw new SettingException("is no time at all", "Write it like 15m.");
    }
    return nanos;
  }

  private static List<Integer> percents(String text) {
    SortedSet<Integer> percents = new TreeSet<>();
    String[] items = StringUtils.tokenizeToStringArray(Numbers.tidy(text).replace("% ", "%,"), ",");
    if (items.length == 0) {
      throw notShares();
    }
    for (String typed : items) {
      Matcher share = SHARE.matcher(typed);
      if (!share.matches()) {
        throw notShares();
      }
      percents.add((int) Numbers.parse(share.group(1), 1, 100));
    }
    return List.copyOf(percents);
  }

  private static SettingException notShares() {
    return new SettingException(
        "is not a list of shares",
        "Write whole percentages with their sign, such as \"80%, 100%\".");
  }
}
