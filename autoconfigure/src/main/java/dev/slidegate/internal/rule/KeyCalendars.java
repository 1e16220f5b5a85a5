package dev.slidegate.internal.rule;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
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
  private final Part<ZoneId> zone;
  private final Part<Integer> billingDay;
  private final BillingCalendar standIn;
  private final @Nullable BillingCalendar fixed;

  /** What the policy itself says, and the expression that may say otherwise. */
  private record Part<T>(T own, @Nullable Function<Call, T> lookUp) {
    T of(Call keyed) {
      return lookUp == null ? own : lookUp.apply(keyed);
    }
  }

  KeyCalendars(LookupSettings settings, Expressions expressions) {
    this.zone = part(settings.zone(), expressions, KeyCalendars::zone, BillingCalendar.UTC.zone());
    this.billingDay =
        part(settings.billingDay(), expressions, text -> (int) Numbers.parse(text, 1, 31), 1);
    this.standIn = new BillingCalendar(zone.own, billingDay.own, 0, true);
    this.fixed =
        zone.lookUp == null && billingDay.lookUp == null
            ? new BillingCalendar(zone.own, billingDay.own, 0)
            : null;
  }

  /** Throws if an expression fails, or gives nonsense. */
  BillingCalendar of(Call keyed) {
    return fixed != null ? fixed : new BillingCalendar(zone.of(keyed), billingDay.of(keyed), 0);
  }

  /** The calendar of a key that nothing is known about. */
  BillingCalendar withoutLookUp() {
    return fixed != null ? fixed : standIn;
  }

  private static <T> Part<T> part(
      @Nullable Setting setting, Expressions expressions, Function<String, T> parser, T otherwise) {
    if (setting == null || !KeyForm.isExpression(setting.text())) {
      return new Part<>(setting == null ? otherwise : setting.read(parser), null);
    }
    ParsedExpression expression = setting.read(text -> expressions.parse(text, Variables.ofKey()));
    // There are few zones and days, and parsing one is slow beside a decision.
    ConcurrentLruCache<String, T> parsed =
        new ConcurrentLruCache<>(
            1024,
            text ->
                SettingException.reading(
                    "The value of " + setting.where(), text, () -> parser.apply(text)));
    return new Part<>(
        otherwise,
        call -> {
          Object value = ObjectUtils.unwrapOptional(expression.value(call));
          return value == null
              ? otherwise
              : parsed.get(value instanceof TimeZone known ? known.getID() : value.toString());
        });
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
