package dev.slidegate.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;

class StatedPauseTest {
  private static final Instant NOW = Instant.parse("2026-11-06T08:49:00Z");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      429 |                                                             | 1
      429 | Retry-After: 120                                            | 120
      429 | Retry-After: 0000000000000000007                            | 7
      429 | Retry-After: 0                                              | 0
      429 | Retry-After: 99999999999999999999999                        | 9223372036854775807
      429 | Retry-After: -5                                             | 1
      429 | Retry-After: soon                                           | 1
      429 | Retry-After:                                                | 1
      429 | Retry-After: Fri, 06 Nov 2026 08:49:37 GMT                  | 37
      429 | Retry-After: Friday, 06-Nov-26 08:49:37 GMT                 | 37
      429 | Retry-After: Fri Nov  6 08:49:37 2026                       | 37
      429 | Retry-After: Sun, 06 Nov 1994 08:49:37 GMT                  | 0
      429 | Retry-After: Sun, 06 Nov 1994 08:49:37 GMT & Date: Sun, 06 Nov 1994 08:49:30 GMT | 7
      429 | Retry-After: 3 & RateLimit: "a";r=0;t=9                     | 3
      429 | RateLimit: "a";r=0;t=9                                      | 9
      503 |                                                             | 0
      503 | Retry-After: 4                                              | 4
      301 | Retry-After: 4                                              | 0
      200 | RateLimit: "a";r=1;t=9                                      | 0
      200 | RateLimit: "a";r=0                                          | 1
      200 | RateLimit: a;w=12;a=0                                       | 12
      200 | RateLimit: "s";r=0;t=2, "d";r=7;t=900 & RateLimit: "m";r=0;t=30 | 30
      200 | RateLimit: "a,;r=0;t=9;";r=5;t=1                            | 0
      200 | RateLimit: "a";r=0;t=-9                                     | 1
      200 | RateLimit: "a";r=05;t=9                                     | 0
      """)
  void readsTheStatedTime(int status, String lines, long seconds) {
    HttpHeaders headers = new HttpHeaders();
    for (String line : StringUtils.tokenizeToStringArray(lines, "&")) {
      String[] nameAndValue = line.split(": ?", 2);
      headers.add(nameAndValue[0], nameAndValue[1]);
    }

    assertThat(StatedPause.of(status, headers, NOW)).isEqualTo(Duration.ofSeconds(seconds));
  }
}
