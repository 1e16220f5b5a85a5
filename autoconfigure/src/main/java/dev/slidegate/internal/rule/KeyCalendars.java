package dev.slidegate.internal.rule;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.RecurringWarning;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;
import org.springframework.util.ObjectUtils;

/** {@code zone} and {@code billing-day}: each a fixed value, or an expression over {@code #key}. */
final class KeyCalendars {
  private final Function<Call, ZoneId> zone;
  private final Function<Call, Integer> billingDay;
  private final boolean isDefault;

  KeyCalendars(Policy policy, LookupSettings settings, Expressions expressions) {
    this.zone =
        reader(
            policy, settings.zone(), expressions, KeyCalendars::zone, BillingCalendar.UTC.zone());
    this.billingDay =
        reader(
            policy,
            settings.billingDay(),
            expressions,
            text -> (int) Numbers.parse(text, 1, 31),
            1);
    this.isDefault = settings.zone() == null && settings.billingDay() == null;
  }

  BillingCalendar of(Call keyed) {
    return isDefault
        ? BillingCalendar.UTC
        : new BillingCalendar(zone.apply(keyed), billingDay.apply(keyed), 0);
  }

  private static <T> Function<Call, T> reader(
      Policy policy,
      @Nullable Setting setting,
      Expressions expressions,
      Function<String, T> parser,
      T otherwise) {
    if (setting == null || !KeyForm.isExpression(setting.text())) {
      T fixed = setting == null ? otherwise : setting.read(parser);
      return call -> fixed;
    }
    ParsedExpression expression = setting.read(text -> expressions.parse(text, Variables.ofKey()));
    RecurringWarning failed = new RecurringWarning(KeyCalendars.class, policy::nowNanos);
    // There are few zones and days, and parsing one is slow beside a decision.
    ConcurrentLruCache<String, T> parsed = new ConcurrentLruCache<>(1024, parser);
    return call -> {
      try {
        Object value = ObjectUtils.unwrapOptional(expression.value(call));
        return value == null
            ? otherwise
            : parsed.get(value instanceof TimeZone known ? known.getID() : value.toString());
      } catch (RuntimeException e) {
        failed.log(
            setting.where()
                + " failed for a key of policy "
                + policy.name()
                + ", which gets "
                + otherwise
                + ".",
            e);
        return otherwise;
      }
    };
  }

  private static ZoneId zone(String typed) {
    String id = Numbers.tidy(typed).replace(' ', '_');
    Set<String> known = ZoneId.getAvailableZoneIds();
    try {
      return ZoneId.of(
          known.stream()
              .filter(id::equalsIgnoreCase)
              .findFirst()
              .orElse(id.toUpperCase(Locale.ROOT)));
    } catch (DateTimeException e) {
      throw new SettingException(
          "is no time zone",
          Names.nearest(id, known).map(near -> "Did you mean " + near + "? ").orElse("")
              + "Write a zone id such as Europe/Berlin or UTC.");
    }
  }
}
