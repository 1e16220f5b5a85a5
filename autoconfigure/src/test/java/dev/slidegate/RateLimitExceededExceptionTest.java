package dev.slidegate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.support.Rig;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.SerializationUtils;

class RateLimitExceededExceptionTest {
  @AutoClose private final Rig rig = new Rig();
  private final RateLimiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1m");

  @Test
  void itIsSerializedWithItsDecisionAndWithoutTheKey() {
    limiter.acquire("secret-key");
    RateLimitExceededException refusal =
        catchThrowableOfType(RateLimitExceededException.class, () -> limiter.acquire("secret-key"));

    RateLimitExceededException copy = SerializationUtils.clone(refusal);

    assertThat(copy).hasMessage(refusal.getMessage());
    assertThat(copy.decision())
        .extracting(Decision::allowed, Decision::limit, Decision::remaining, Decision::retryAfter)
        .containsExactly(false, 1L, 0L, Duration.ofMinutes(1));
    assertThat(SerializationUtils.serialize(refusal))
        .asString(StandardCharsets.ISO_8859_1)
        .doesNotContain("secret-key");
  }

  @Test
  void aSerializerThatReplacesAgainComesToAnEnd() {
    limiter.acquire("k");
    Object refusal =
        catchThrowableOfType(RateLimitExceededException.class, () -> limiter.acquire("k"));

    Object replaced = ReflectionTestUtils.invokeMethod(refusal, "writeReplace");

    assertThat(ReflectionTestUtils.<Object>invokeMethod(replaced, "writeReplace"))
        .isSameAs(replaced);
  }

  @Test
  void anAdmissionMakesNone() {
    Decision admission = limiter.tryAcquire("k");

    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              throw new RateLimitExceededException(admission, List.of("p"));
            })
        .withMessageContaining("no refusal");
  }
}
