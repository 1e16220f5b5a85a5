package dev.slidegate.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.internal.text.SettingException;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitTest {
  private static final AlgorithmSettings SLIDING = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW);

  private static Limit limit(String text) {
    return SLIDING.limit("p", text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "1/1s, 9/1h; false; false",
        "1/1s, 9/month; false; true",
        "1/1s, 9 concurrent; true; false",
        "unlimited; false; false"
      })
  void itKnowsTheKindsOfItsParts(String text, boolean places, boolean calendar) {
    assertThat(limit(text).hasPlaces()).isEqualTo(places);
    assertThat(limit(text).hasCalendar()).isEqualTo(calendar);
  }

  @Test
  void equalLimitsHaveOnePolicyOneAlgorithmAndTheSameParts() {
    assertThat(limit("5/1m"))
        .isEqualTo(limit("5 per minute"))
        .hasSameHashCodeAs(limit("5 per minute"))
        .isNotEqualTo(limit("6/1m"))
        .isNotEqualTo(SLIDING.limit("other", "5/1m"))
        .isNotEqualTo(AlgorithmSettings.of(Algorithm.SLIDING_LOG).limit("p", "5/1m"));
  }

  @Test
  void keysWithOneCalendarShareOneLimit() {
    Limit monthly = limit("1/1s, 9/month");
    BillingCalendar tokyo = new BillingCalendar(ZoneId.of("Asia/Tokyo"), 15, 0);

    assertThat(monthly.in(tokyo)).isSameAs(monthly.in(tokyo));
    assertThat(monthly.in(BillingCalendar.UTC).rate(1).calendar()).isEqualTo(BillingCalendar.UTC);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "5/1m; 7/1m",
        "5 concurrent; 7 concurrent",
        "5/1m, 2 concurrent; 7/1m, 2 concurrent"
      })
  void aBareCountReplacesThatOfTheOnlyRate(String text, String changed) {
    assertThat(SLIDING.withCount(limit(text), 7)).isEqualTo(limit(changed));
  }

  @ParameterizedTest
  @ValueSource(strings = {"unlimited", "1/1s, 9/1h"})
  void aBareCountNeedsExactlyOneRate(String text) {
    assertThatThrownBy(() -> SLIDING.withCount(limit(text), 7))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining("exactly one rate");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {"50/1h; 50/1h, 9/month", "50/month; 5/1m, 50/month"})
  void anOverrideReplacesALeakyBucketsPaceOnlyWithAnotherPace(String override, String result) {
    AlgorithmSettings leaky = AlgorithmSettings.of(Algorithm.LEAKY_BUCKET);

    assertThat(leaky.override(leaky.limit("p", "5/1m, 9/month"), leaky.limit("p", override)))
        .isEqualTo(leaky.limit("p", result));
  }
}
