package dev.slidegate.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RateParserTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      100/1m                  | 100/1m
      100/m                   | 100/1m
      100/min                 | 100/1m
      100/MIN                 | 100/1m
      100/Minute              | 100/1m
      100 per minute          | 100/1m
      100  PER  5  Minutes    | 100/5m
      100r/m                  | 100/1m
      100/PT1M                | 100/1m
      100/pt0.5s              | 100/500ms
      1_000/h                 | 1000/1h
      1,000/1h                | 1000/1h
      1 000 / 1 HR            | 1000/1h
      100 requests per hour   | 100/1h
      1 request per second    | 1/1s
      5/250MS                 | 5/250ms
      5/90 sec                | 5/90s
      5/2w                    | 5/14d
      5/week                  | 5/7d
      5/1D                    | 5/1d
      0/1s                    | 0/1s
      1000/1d,10/1s           | 10/1s, 1000/1d
      10/1s,100/1m,           | 10/1s, 100/1m
      100/month | 100/month
          1,000 requests per Month | 1000/month
          5 per calendar month | 5/month
          9/calendar-week, 7/1w | 7/7d, 9 per calendar week
          3 Concurrent, 5 per calendar day, 8/day | 8/1d, 5 per calendar day, 3 concurrent
          3 concurrent requests | 3 concurrent
          5 .. 1,000 concurrent, 9/s | 9/1s, 5..1000 concurrent
          5..5 concurrent | 5 concurrent
          10/1s, 1,000,000/1,000s | 10/1s, 1000000/1000s
      1000000000000/366d      | 1000000000000/366d
      1/1ms                   | 1/1ms
      1/31622400000ms         | 1/366d
      Unlimited               | unlimited
      """)
  void readsRatesAsPeopleTypeThem(String typed, String clean) {
    assertThat(
            AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "\u00a0" + typed + "\t\r\n"))
        .hasToString(clean);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      100                     | no window
      100, 200/1h             | no window
      1,5/s                   | no window
      100/60                  | no time unit
      100/60                  | such as 60m or 60s
      100/                    | no time unit
      1.5/s                   | fraction or thousands
      1.000/h                 | fraction or thousands
      0,500/s                 | fraction or thousands
      5/1.5s                  | fraction or thousands
      100/1M                  | minutes or months
      100/M                   | minutes or months
          1/month, 2 per calendar month | two rates for the window month
          concurrent | not a list of rates
          -1 concurrent | negative
          100/2 months            | months or years
      100/P1M                 | ISO-8601
      100/1 fortnight         | unknown time unit
      100/1h30m               | not one number and one unit
      10/1s 20/1m             | not one number and one unit
      -1/s                    | negative
      1/-1s                   | negative
      1/-PT1S                 | negative
      1/0s                    | window of zero
      1/PT0.0005S             | finer than a millisecond
      1/367d                  | longer than 366 days
      1/9223372036854775807s  | longer than 366 days
      1/99999999999999w       | longer than 366 days
      1000000000001/s         | out of range
      10k/s                   | no whole number
      10/60s, 20/1m           | two rates for the window 1m
      10/1s,,20/1m            | not a list of rates
      unlimited, 10/1s        | not a list of rates
      """)
  void saysWhyARateIsAmbiguousOrWrong(String typed, String cause) {
    assertThatThrownBy(() -> RateParser.parse(typed))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void refusesTextPastItsLimit() {
    assertThat(RateParser.parse(" ".repeat(997) + "1/s").rates()).hasSize(1);
    assertThatThrownBy(() -> RateParser.parse("1".repeat(1001)))
        .hasMessageContaining("longer than 1000");
  }

  @Test
  void anyTextIsReadToAStableFormOrExplained() {
    String[] pieces = {
      "1",
      "0",
      "25",
      "000",
      "999999999999",
      ",",
      ", ",
      ".",
      "_",
      " ",
      "/",
      "/",
      " per ",
      "s",
      "m",
      "M",
      "ms",
      "h",
      "d",
      "w",
      "PT",
      "r",
      "-",
      "+",
      "٣",
      "é",
      "%s",
      "\n",
      "\ud83d",
      "10/1s",
      "5/m"
    };
    Random random = new Random(1);
    int read = 0;
    for (int i = 0; i < 50_000; i++) {
      String text =
          random
              .ints(1 + random.nextInt(7), 0, pieces.length)
              .mapToObj(index -> pieces[index])
              .collect(Collectors.joining());
      List<Rate> rates = new ArrayList<>();
      Throwable thrown = catchThrowable(() -> rates.addAll(RateParser.parse(text).rates()));
      if (thrown != null) {
        assertThat(thrown).as(text).isInstanceOf(SettingException.class);
        continue;
      }
      read++;
      assertThat(rates)
          .as(text)
          .allMatch(
              rate ->
                  rate.count() >= 0
                      && rate.count() <= Rate.MAX_COUNT
                      && rate.windowNanos() >= 1_000_000
                      && rate.windowNanos() <= Rate.MAX_WINDOW_NANOS);
      assertThat(
              RateParser.parse(rates.stream().map(Rate::toString).collect(Collectors.joining(", ")))
                  .rates())
          .as(text)
          .isEqualTo(rates);
    }
    assertThat(read).isGreaterThan(500);
  }
}
