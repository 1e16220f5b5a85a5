package dev.slidegate.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalPageTest {
  @ParameterizedTest
  @CsvSource({
    "1, 1 second",
    "119, 119 seconds",
    "120, 2 minutes",
    "841, 15 minutes",
    "7199, 120 minutes",
    "7201, 3 hours",
    "86400, 24 hours",
    "2592000, 30 days"
  })
  void aWaitInWordsIsNeverTooShort(long seconds, String words) {
    assertThat(RefusalPage.inWords(seconds)).isEqualTo(words);
  }
}
