package dev.slidegate.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BillingCalendarTest {
  /** St. John's put its clocks back from 00:01 to 23:01 on 7 November 2010. */
  @ParameterizedTest
  @CsvSource({
    "UTC,              MONTH, 2027-02-14T23:59:59Z, 2027-02-15T00:00:00Z, 744",
    "UTC,              MONTH, 2027-02-15T00:00:00Z, 2027-03-15T00:00:00Z, 672",
    "Europe/Berlin,    DAY,   2027-03-28T12:00:00Z, 2027-03-28T22:00:00Z, 23",
    "America/St_Johns, DAY,   2010-11-07T02:45:00Z, 2010-11-08T03:30:00Z, 25"
  })
  void aPeriodIsAsLongAsTheCalendarMakesIt(
      ZoneId zone, Rate.Kind kind, Instant now, Instant end, int hours) {
    BillingCalendar calendar = new BillingCalendar(zone, 15, 0);
    long nanos = ChronoUnit.NANOS.between(Instant.EPOCH, now);

    assertThat(Instant.EPOCH.plusNanos(calendar.boundaryAfter(kind, nanos))).isEqualTo(end);
    assertThat(Duration.ofNanos(calendar.periodNanos(kind, nanos))).hasHours(hours);
  }
}
