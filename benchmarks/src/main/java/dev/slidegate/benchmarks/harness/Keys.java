package dev.slidegate.benchmarks.harness;

import java.nio.charset.StandardCharsets;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** IPv4 addresses as keys. Each is a new string with no cached hash, as a request brings one. */
public final class Keys {
  private static final int LENGTH = 14;

  private final byte[] text;
  private final int count;

  public Keys(int count) {
    this.count = count;
    this.text =
        IntStream.range(0, count)
            .mapToObj(Keys::address)
            .collect(Collectors.joining())
            .getBytes(StandardCharsets.ISO_8859_1);
  }

  /** A different one for each index up to 30 million. */
  public static String address(int index) {
    return (10 + index / 3_375_000)
        + "."
        + (100 + index / 22_500 % 150)
        + "."
        + (100 + index / 150 % 150)
        + "."
        + (100 + index % 150);
  }

  public String random() {
    int index = (int) (((ThreadLocalRandom.current().nextInt() & 0xFFFFFFFFL) * count) >>> 32);
    return new String(text, index * LENGTH, LENGTH, StandardCharsets.ISO_8859_1);
  }

  /** Makes one call with each key. */
  public void touch(Predicate<String> limiter) {
    IntStream.range(0, count)
        .forEach(
            index -> {
              var unused = limiter.test(address(index));
            });
  }
}
