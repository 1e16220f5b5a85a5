package dev.slidegate.internal.disk;

import static dev.slidegate.internal.disk.Node.used;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills a busy process again and again. {@code -Dslidegate.kills=200} makes it a long run. */
class KillTest {
  private static final int THREADS = 3;
  private static final int KEYS = 300;
  private static final String MONTH = "1000000000/month";
  private static final String DAY = "1000000000/1d";
  private static final TimeSource TIME = () -> 1_800_000_000_000_000_000L;

  @Test
  void noAdmittedCallIsLostAndNoSecondProcessGetsIn(@TempDir Path parent) throws Exception {
    Path path = parent.resolve("data");
    Path file = parent.resolve("admitted");
    LongBuffer admitted = counters(file);
    Random random = new Random(1);
    int rounds = Integer.getInteger("slidegate.kills", 4);
    for (int round = 0; round < rounds || (round < 100 && !wasCompacted(path)); round++) {
      Process busy =
          new ProcessBuilder(Node.java(Busy.class, path.toString(), file.toString()))
              .redirectErrorStream(true)
              .start();
      try {
        assertThat(busy.inputReader().lines().anyMatch("busy"::equals)).isTrue();
        if (round == 0) {
          try (Node second = new Node(path, TIME)) {
            assertThatThrownBy(() -> second.limiter(MONTH))
                .hasMessageContaining("another process holds it");
          }
        }
        Thread.sleep(random.nextInt(200));
        assertThat(busy.isAlive()).isTrue();
      } finally {
        busy.destroyForcibly().waitFor();
      }

      try (Node node = new Node(path, TIME)) {
        List<Limiter> limiters = limiters(node);
        long inFlight = 0;
        for (int counter = 0; counter < 2 * KEYS; counter++) {
          long used = used(limiters.get(counter % 2), "key-" + counter / 2);
          assertThat(used).as("round %d", round).isGreaterThanOrEqualTo(admitted.get(counter));
          inFlight += used - admitted.get(counter);
          admitted.put(counter, used);
        }
        assertThat(inFlight).isLessThanOrEqualTo(THREADS * 3);
      }
    }
    assertThat(admitted.get(0)).isPositive();
    assertThat(wasCompacted(path)).isTrue();
  }

  /** On a busy machine, the log needs more rounds to grow that far. */
  private static boolean wasCompacted(Path path) throws IOException {
    return !Node.logFiles(path).get(0).toString().contains("000001");
  }

  private static List<Limiter> limiters(Node node) {
    return List.of(
        node.limiter("month", Algorithm.SLIDING_WINDOW, MONTH),
        node.limiter("day", Algorithm.SLIDING_WINDOW, DAY));
  }

  /** Both processes see these. */
  private static LongBuffer counters(Path path) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      return file.getChannel()
          .map(FileChannel.MapMode.READ_WRITE, 0, 2L * KEYS * Long.BYTES)
          .asLongBuffer();
    }
  }

  /** Each thread counts what it was admitted under its own keys, while the log is compacted. */
  static final class Busy {
    public static void main(String[] arguments) throws Exception {
      Node node = new Node(Path.of(arguments[0]), TIME);
      LongBuffer admitted = counters(Path.of(arguments[1]));
      List<Limiter> limiters = limiters(node);
      CountDownLatch warm = new CountDownLatch(THREADS);
      for (int thread = 0; thread < THREADS; thread++) {
        int first = thread;
        new Thread(
                () -> {
                  while (true) {
                    for (int counter = first; counter < 2 * KEYS; counter += THREADS) {
                      limiters.get(counter % 2).reserve("key-" + counter / 2, 3).settle(1);
                      admitted.put(counter, admitted.get(counter) + 1);
                    }
                    warm.countDown();
                  }
                })
            .start();
      }
      warm.await();
      System.out.println("busy");
      while (ProcessHandle.current().parent().orElseThrow().pid() > 1) {
        node.directory.tidy();
        Thread.sleep(1);
      }
      System.exit(1);
    }

    private Busy() {}
  }
}
