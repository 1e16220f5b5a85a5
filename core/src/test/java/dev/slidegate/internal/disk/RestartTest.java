package dev.slidegate.internal.disk;

import static dev.slidegate.internal.disk.Node.used;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.Permit;
import dev.slidegate.ThresholdReachedEvent;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.support.Rig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a data directory carries from one run to the next. */
class RestartTest {
  private final ManualTimeSource time = new ManualTimeSource();
  private Path path;
  private Node node;

  @BeforeEach
  void start(@TempDir Path parent) {
    time.advanceTo(Instant.parse("2027-01-10T00:00:00Z"));
    path = parent.resolve("data");
    node = new Node(path, time);
  }

  @AfterEach
  void stop() {
    node.close();
  }

  private Node restart() {
    node.close();
    node = new Node(path, time);
    return node;
  }

  @Test
  void aMonthOutlivesARestartAndTurnsWhileTheProcessIsDown() {
    assertThat(Rig.admitted(node.limiter("100/1s, 20/month"), 15)).isEqualTo(15);
    assertThat(Rig.admitted(restart().limiter("100/1s, 20/month"), 15)).isEqualTo(5);
    assertThat(Rig.admitted(restart().limiter("100/1s, 22/month"), 15)).isEqualTo(2);

    node.close();
    time.advanceTo(Instant.parse("2027-02-01T00:00:00Z"));
    assertThat(Rig.admitted(restart().limiter("100/1s, 20/month"), 25)).isEqualTo(20);
  }

  @ParameterizedTest
  @EnumSource(Algorithm.class)
  void restartsAndCompactionsChangeNoAnswer(Algorithm algorithm) {
    String limit = "60/2d, 25 per calendar day, 400/month";
    Random random = new Random(1);
    try (Rig rig = new Rig(time)) {
      Limiter steady = rig.limiter(algorithm, limit);
      Limiter kept = node.limiter("api", algorithm, limit);
      for (int step = 1; step <= 6000; step++) {
        String key = "k" + random.nextInt(3) + (step % 2 == 0 ? "" : "long".repeat(50));
        int cost = 1 + random.nextInt(algorithm == Algorithm.LEAKY_BUCKET ? 1 : 4);
        int action = random.nextInt(200);
        int real = random.nextInt(6);
        Duration pause = Duration.ofSeconds(random.nextInt(1500));
        List<Permit> open = new ArrayList<>();
        for (Limiter limiter : List.of(steady, kept)) {
          if (action == 0) {
            limiter.reset(key);
          } else if (action < 10) {
            limiter.charge(key, cost);
          } else if (action < 80) {
            open.add(limiter.tryReserve(key, cost));
          } else {
            limiter.tryAcquire(key, cost);
          }
        }
        time.advance(pause);
        if (step % 70 == 0) {
          node.directory.tidy();
        }
        open.stream()
            .filter(permit -> permit.decision().allowed())
            .forEach(permit -> permit.settle(real));
        if (step % 600 == 0) {
          kept = restart().limiter("api", algorithm, limit);
        }
        assertThat(kept.usage(key).rates())
            .as("step %d", step)
            .isEqualTo(steady.usage(key).rates());
      }
    }
  }

  @Test
  void overridesPausesAndBansStayAndSoDoesTheirRemoval() {
    PerKeySettings bans =
        new PerKeySettings(
            new PerKeySettings.Ban(new Rate(2, 60_000_000_000L), 3_600_000_000_000L),
            List.of(),
            false,
            1,
            false);
    Limiter before = node.limiter("my-api", Algorithm.SLIDING_WINDOW, "1/1m", bans, 100);
    before.override("raised", "7/1m", null);
    before.override("brief", "7/1m", Duration.ofMinutes(5));
    before.override("cleared", "7/1m", null);
    before.clearOverride("cleared");
    before.pause("paused", Duration.ofHours(1));
    before.pause("resumed", Duration.ofHours(1));
    before.resume("resumed");
    Rig.admitted(before, 3);
    String label = before.policy().label("raised", true);
    node.close();
    time.advance(Duration.ofMinutes(10));

    Limiter after = restart().limiter("myApi", Algorithm.SLIDING_WINDOW, "1/1m", bans, 100);

    assertThat(Stream.of("raised", "brief", "cleared").map(key -> after.peek(key).limit()))
        .containsExactly(7L, 1L, 1L);
    assertThat(
            Stream.of("paused", "k", "resumed")
                .map(key -> after.peek(key).retryAfter().toMinutes()))
        .containsExactly(50L, 50L, 0L);
    assertThat(after.policy().label("raised", true)).isEqualTo(label);
    assertThat(after.policy().overrides().remove(after.policy().listedAs(label).get(0).key()))
        .isTrue();
    assertThat(after.peek("raised").limit()).isEqualTo(1);
  }

  @Test
  void aThresholdIsNotSentTwice() {
    PerKeySettings mails = new PerKeySettings(null, List.of(50, 100), false, 1, false);
    Rig.admitted(node.limiter("api", Algorithm.SLIDING_WINDOW, "10/month", mails, 100), 6);
    await().until(() -> node.events.size() == 1);

    Rig.admitted(restart().limiter("api", Algorithm.SLIDING_WINDOW, "10/month", mails, 100), 4);

    await().until(() -> !node.events.isEmpty());
    assertThat(((ThresholdReachedEvent) node.events.peek()).percent()).isEqualTo(100);
  }

  @Test
  void aResetStays() {
    Limiter limiter = node.limiter("5/month");
    List.of("a", "b").forEach(limiter::tryAcquire);
    limiter.reset("a");
    limiter = restart().limiter("5/month");
    assertThat(List.of(used(limiter, "a"), used(limiter, "b"))).containsExactly(0L, 1L);

    node.registry.resetAll();
    assertThat(restart().limiter("5/month").policy().local().keys()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"'9/1d, 9/month', 0, 0, 2", "'9/1d, 9/month', 1, 2, 0", "'9/1s, 9/month', 1, 0, 0"})
  void soDoesTheResetOfOneWindow(String text, int index, long first, long second) {
    Limiter limiter = node.limiter(text);
    limiter.tryAcquire("k", 2);
    Limit limit = limiter.policy().settings().limit();
    limiter.policy().store().reset("k", limit, limit.rate(index));

    assertThat(restart().limiter(text).usage("k").rates())
        .extracting(Usage.Rate::used)
        .containsExactly(first, second);
  }

  @Test
  void keysThatOverflowedOrWereDroppedGainNothing() {
    Limiter before =
        node.limiter("api", Algorithm.SLIDING_WINDOW, "200/month", PerKeySettings.DEFAULT, 300);
    List<String> keys = IntStream.range(0, 3000).mapToObj(key -> "key-" + key).toList();
    keys.forEach(before::tryAcquire);
    List<Long> counts = keys.stream().map(key -> used(before, key)).toList();

    Limiter after =
        restart()
            .limiter("api", Algorithm.SLIDING_WINDOW, "200/month", PerKeySettings.DEFAULT, 300);

    assertThat(keys.stream().map(key -> used(after, key)).toList())
        .isEqualTo(counts)
        .doesNotContain(0L);
    assertThat(after.policy().local().keys()).isEqualTo(300);
    node.registry.resetAll();
    assertThat(node.registry.catalogue().memory().usedBytes()).isZero();
  }

  @Test
  void anotherAlgorithmGoesOnFromTheCount() {
    Rig.admitted(node.limiter("api", Algorithm.SLIDING_LOG, "10/1d"), 6);
    assertThat(Rig.admitted(restart().limiter("api", Algorithm.TOKEN_BUCKET, "10/1d"), 1))
        .isEqualTo(1);
    assertThat(Rig.admitted(restart().limiter("api", Algorithm.TOKEN_BUCKET, "10/1d"), 9))
        .isEqualTo(3);
  }

  @Test
  void aPolicyThatIsAbsentForOneRunKeepsItsCounts() throws IOException {
    Limiter first = node.limiter("5/month");
    Rig.admitted(first, 3);
    first.override("k", "4/month", null);
    Limiter other = restart().limiter("other", Algorithm.SLIDING_WINDOW, "100000/1d");
    Path oldest = Node.logFiles(path).get(0);
    Rig.admitted(other, 10_000);
    node.directory.tidy();

    assertThat(oldest).doesNotExist();
    assertThat(Rig.admitted(restart().limiter("5/month"), 5)).isEqualTo(1);
  }

  @Test
  void itsSizeFollowsTheLiveKeysAndNotTheCalls() throws IOException {
    Limiter limiter = node.limiter("1000000/1d, 1000000 per calendar day");
    for (int call = 0; call < 100_000; call++) {
      limiter.tryAcquire("key-" + call % 10);
    }
    node.directory.tidy();
    assertThat(Node.size(path)).isLessThan(5_000_000);

    for (int day = 0; day < 10; day++) {
      for (int key = 0; key < 5000; key++) {
        limiter.tryAcquire(day + "-" + key);
      }
      time.advance(Duration.ofDays(2));
      node.directory.tidy();
    }
    assertThat(Node.size(path)).isLessThan(500_000);
  }

  @Test
  void aSystemClockThatStepsBackFreesNothingAndLocksNobodyOut() {
    node.close();
    Instant later = Instant.now().plus(Duration.ofDays(400));
    node = new Node(path, () -> later.getEpochSecond() * 1_000_000_000);
    String limit = "1/10ms, 3/1d, 5/month";
    node.limiter(limit).charge("k", 2);
    node.close();

    node = new Node(path, Clocks.system());
    Limiter limiter = node.limiter(limit);
    limiter.policy().store().sweep();

    assertThat(limiter.usage("k").rates().subList(1, 3))
        .extracting(Usage.Rate::used)
        .containsExactly(2L, 2L);
    await().until(() -> limiter.tryAcquire("k").allowed());
    assertThat(used(limiter, "k")).isEqualTo(3);
    assertThat(limiter.tryAcquire("k").allowed()).isFalse();
  }

  @Test
  void itIsMadeOnFirstNeedForItsOwnerAndHoldsNoMaskedKey() throws IOException {
    Limiter limiter = node.limiter("5/23h");
    Rig.admitted(limiter, 9);
    limiter.reset("k");
    node.registry.resetAll();
    assertThat(node.directory.isKeeping()).isFalse();
    assertThat(path).doesNotExist();

    String key = "sk-live-0123456789abcdef";
    Thread.currentThread().interrupt();
    limiter.override(key, "9/month", null);
    assertThat(Thread.interrupted()).isTrue();
    limiter.tryAcquire(key);
    limiter.pause(key, Duration.ofHours(1));
    assertThat(node.directory.isKeeping()).isTrue();
    node.close();

    assertThat(path.resolve(".gitignore")).hasContent("*");
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.toList()) {
        if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
          assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
              .endsWith("------");
        }
        if (Files.isRegularFile(file)) {
          assertThat(Files.readString(file, StandardCharsets.ISO_8859_1).replace("\0", ""))
              .doesNotContain("sk-live", "0123456789");
        }
      }
    }
    assertThat(used(restart().limiter("5/23h"), key)).isEqualTo(1);
  }
}
