package dev.slidegate.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WideMathTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0, 0, 1, 0",
    "7, 6, 5, 4, 11",
    // The product fits, and the sum does not.
    "4611686018427387903, 2, 10, 1024, 9007199254740992",
    // The product takes the sign bit, and then the sum wraps past zero.
    "4611686018427387904, 2, 0, 1024, 9007199254740992",
    "4294967295, 4294967297, 1, 1024, 18014398509481984",
    "4294967296, 4294967296, 0, 1024, 18014398509481984",
    "4294967296, 4294967296, 0, 1, 2305843009213693951"
  })
  void isExactUpToHuge(long a, long b, long c, long divisor, long quotient) {
    assertThat(WideMath.mulAddDiv(a, b, c, divisor)).isEqualTo(quotient);
  }

  @Test
  void agreesWithBigIntegerAtEverySize() {
    Random random = new Random(1);
    LongSupplier any =
        () -> random.nextLong() >>> (1 + random.nextInt(random.nextBoolean() ? 8 : 63));
    for (int round = 0; round < 50_000; round++) {
      long a = any.getAsLong();
      long b = any.getAsLong();
      long c = any.getAsLong();
      long divisor = Math.max(1, any.getAsLong());
      BigInteger exact =
          BigInteger.valueOf(a)
              .multiply(BigInteger.valueOf(b))
              .add(BigInteger.valueOf(c))
              .divide(BigInteger.valueOf(divisor));
      assertThat(WideMath.mulAddDiv(a, b, c, divisor))
          .isEqualTo(exact.min(BigInteger.valueOf(WideMath.HUGE)).longValue());
    }
  }
}
