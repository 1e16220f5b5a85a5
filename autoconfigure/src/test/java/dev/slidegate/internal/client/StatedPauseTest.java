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
      200 | RateLimit: "a";r=05;t=9 | 0
          429 | Retry-After: 2.0 | 2
          429 | Retry-After: 2.007 | 2.007
          429 | Retry-After: 2 & retry-after-ms: 1250 | 1.25
          429 | Retry-After: 2 & retry-after-ms: soon | 2
          403 | Retry-After: 60 | 60
          529 | Retry-After: 8 | 8
          529 | | 0
          403 | X-RateLimit-Remaining: 41 & X-RateLimit-Reset: 1793955000 | 0
          403 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 1793955000 | 60
          200 | X-Rate-Limit-Remaining: 0 & X-Rate-Limit-Reset: 1793955000500 | 60.5
          200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 784111777 & X-RateLimit-Reset-After: 1.5 | 1.5
          200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 1793955000 & Date: Fri, 06 Nov 2026 08:49:55 GMT | 5
          200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 1693955000 | 0
          200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 30 | 30
          200 | X-RateLimit-Remaining: 0 | 1
          200 | RateLimit-Remaining: 0 & RateLimit-Reset: 50 | 50
          200 | RateLimit: limit=10, remaining=0, reset=50 | 50
          200 | RateLimit: limit=10, remaining=10, reset=50 | 0
          200 | x-ratelimit-remaining-requests: 0 & x-ratelimit-reset-requests: 6m0s | 360
          429 | x-ratelimit-remaining-requests: 9 & x-ratelimit-reset-requests: 1h & x-ratelimit-remaining-tokens: 0 & x-ratelimit-reset-tokens: 1m1.5s | 61.5
          200 | x-ratelimit-remaining-tokens: 0 & x-ratelimit-reset-tokens: 20ms | 0.02
          200 | anthropic-ratelimit-tokens-remaining: 0 & anthropic-ratelimit-tokens-reset: 2026-11-06T08:49:12Z | 12
          200 | RateLimit: "a";r=0;t=9 & Age: 30 | 0
          200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 30 & Age: 1 | 0
          200 | RateLimit: "a";r=0;t=9 & Age: 0 | 9
          200 | RateLimit: "a";r=0;qu="concurrent-requests" | 0
          200 | RateLimit: "a";r=0 & RateLimit-Policy: "a";q=2;qu="concurrent-requests" | 0
          200 | RateLimit: "a";r=0, "b";r=0;t=4 & RateLimit-Policy: "a";q=2;qu="concurrent-requests", "b";q=9 | 4
          429 | RateLimit: "a";r=0 & RateLimit-Policy: "a";q=2;qu="concurrent-requests" | 1
      """)
  void readsTheStatedTime(int status, String lines, String seconds) {
    HttpHeaders headers = new HttpHeaders();
    for (String line : StringUtils.tokenizeToStringArray(lines, "&")) {
      String[] nameAndValue = line.split(": ?", 2);
      headers.add(nameAndValue[0], nameAndValue[1]);
    }

    assertThat(StatedPause.of(status, headers, NOW))
        .isEqualTo(Duration.parse("PT" + seconds + "S"));
  }
}
