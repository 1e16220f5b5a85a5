package dev.slidegate.internal.config;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code credits} and {@code history}, and checks them against the rest of their policy. */
final class BillingReader {
  private static final Pattern DAYS = Pattern.compile("(?i)p?([\\d_, ]+?) ?(d|days?)");
  private static final int MAX_DAYS = 36_600;

  private BillingReader() {}

  /** Other lengths of time end at a year, which a history may well outlast. */
  static int historyDays(@Nullable Setting history) {
    return history == null
        ? 0
        : history.read(
            text -> {
              Matcher days = DAYS.matcher(Numbers.tidy(text));
              if (!days.matches()) {
                throw new SettingException("is no number of days", "Write it like 400d.");
              }
              return (int) Numbers.parse(days.group(1), 1, MAX_DAYS);
            });
  }

  static void check(
      Storage storage,
      SlidegateProperties.Policy typed,
      List<Limit> limits,
      UnaryOperator<String> where) {
    String setting = where.apply(storage.credits() ? "credits" : "history");
    if (storage.isBilled() && storage.kind() != StoreKind.JDBC) {
      throw new SettingException(
          setting + " needs store: jdbc, since money does not belong in a cache",
          "Set that store. H2 in a file serves one node.");
    }
    if (storage.isBilled() && storage.prefetch() > 0) {
      throw new SettingException(
          setting + " books each call, and prefetch admits calls without the database",
          "Remove prefetch.");
    }
    if (storage.historyDays() > 0 && !typed.showKeys()) {
      throw new SettingException(
          where.apply("history") + " keeps keys in clear, since an invoice needs the name",
          "Set show-keys: true if they are no secrets.");
    }
    if (storage.credits()
        && typed.limitFrom() == null
        && limits.stream().noneMatch(Limit::hasCalendar)) {
      throw new SettingException(
          setting + " is set, but the limit has no quota past which credits would be spent",
          "Add a calendar rate, such as 1000/month, or 0/month for prepaid use only.");
    }
  }
}
