package dev.slidegate.internal.disk;

import static dev.slidegate.internal.disk.Node.used;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.support.Rig;
import dev.slidegate.support.Warnings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A directory that cannot take what it should. */
class UnwritableTest {
  private static final ManualTimeSource TIME = new ManualTimeSource();
  private static final String[] REMEDIES = {"store: redis", "volume", "none"};

  @TempDir Path parent;

  @Test
  void withoutADirectoryOnlyACalendarRateStopsTheStart() throws IOException {
    Path file = Files.createFile(parent.resolve("file"));
    try (Warnings log = new Warnings();
        Node node = new Node(file.resolve("data"), TIME)) {
      assertThatThrownBy(() -> node.limiter("5/month"))
          .hasMessageContainingAll("Policy api", "cannot be written")
          .hasMessageContainingAll(REMEDIES);

      Limiter limiter = node.limiter("5/1d");
      limiter.override("k", "3/1d", null);
      assertThat(Rig.admitted(limiter, 9)).isEqualTo(3);
      assertThat(node.directory.isKeeping()).isFalse();
      assertThat(log.toString()).containsOnlyOnce("cannot be written");

      Files.delete(file);
      await().until(node.directory::isKeeping);
    }
    try (Node node = new Node(file.resolve("data"), TIME)) {
      assertThat(node.limiter("5/1d").peek("k").allowed()).isFalse();
    }
  }

  @Test
  void aSecondApplicationNeverWritesToTheFirstOnesDirectory() {
    Path path = parent.resolve("data");
    try (Node early = new Node(path, TIME)) {
      try (Node first = new Node(path, TIME)) {
        Rig.admitted(first.limiter("5/month"), 2);
        try (Node second = new Node(path, TIME)) {
          assertThatThrownBy(() -> second.limiter("5/month"))
              .hasMessageContaining("holds it")
              .hasMessageContainingAll(REMEDIES);
          second.limiter("5/1m").override("k", "1/month", null);
          assertThat(second.directory.isKeeping()).isFalse();
        }
      }
      early.limiter("5/1m").override("k", "1/month", null);
      assertThat(early.directory.error()).contains("another process");
    }
    try (Node node = new Node(path, TIME)) {
      assertThat(Rig.admitted(node.limiter("5/month"), 9)).isEqualTo(3);
    }
  }

  /** On a file system of 2 MB, which only the child process sees. */
  @Test
  void aFullDiskFailsNoCallAndAReadOnlyOneStopsTheStart() throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                "unshare",
                "-Urm",
                "sh",
                "-c",
                "mount -t tmpfs -o size=2m tmpfs \"$0\" && exec \"$@\"",
                parent.toString()));
    assumeTrue(
        Files.exists(Path.of("/usr/bin/unshare"))
            && new ProcessBuilder(Stream.concat(command.stream(), Stream.of("true")).toList())
                    .start()
                    .waitFor()
                == 0,
        "It needs Linux's user namespaces");
    command.addAll(Node.java(SmallDisk.class, parent.toString()));
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(child.waitFor()).as(output).isZero();
    assertThat(output).containsOnlyOnce("Limits still hold").contains("has caught up");
  }

  static final class SmallDisk {
    public static void main(String[] arguments) throws Exception {
      Path path = Path.of(arguments[0], "data");
      Path filler = Path.of(arguments[0], "filler");
      List<String> keys = IntStream.range(0, 3000).mapToObj(key -> "key-" + key).toList();
      try (Node node = new Node(path, TIME)) {
        Limiter limiter = node.limiter("5/month");
        List.of("k", "reset").forEach(limiter::tryAcquire);
        assertThatThrownBy(() -> Files.write(filler, new byte[3 << 20]))
            .isInstanceOf(IOException.class);

        assertThat(keys).allMatch(key -> limiter.tryAcquire(key, 2).allowed());
        limiter.override("k", "9/month", null);
        limiter.reset("reset");
        node.directory.tidy();
        assertThat(node.directory.error()).contains(path.toString());

        Files.delete(filler);
        await().until(node.directory::isKeeping);
      }
      assertThatThrownBy(() -> Files.write(filler, new byte[3 << 20]))
          .isInstanceOf(IOException.class);
      for (int run = 1; run <= 2; run++) {
        try (Node node = new Node(path, TIME)) {
          Limiter limiter = node.limiter("5/month");
          assertThat(keys).allMatch(key -> used(limiter, key) == 2);
          assertThat(used(limiter, "reset")).isZero();
          assertThat(limiter.tryAcquire("k").remaining())
              .as("a known key needs no room")
              .isEqualTo(8 - run);
        }
      }

      // A mapping that is not yet collected would keep the file system itself writable.
      String readOnly = "mount --bind \"$0\" \"$0\" && mount -o remount,bind,ro \"$0\"";
      assertThat(
              new ProcessBuilder("sh", "-c", readOnly, arguments[0]).inheritIO().start().waitFor())
          .isZero();
      for (Path each : List.of(path, path.resolveSibling("new"))) {
        try (Node node = new Node(each, TIME)) {
          assertThatThrownBy(() -> node.limiter("5/month"))
              .hasMessageContaining("cannot be written")
              .hasMessageContainingAll(REMEDIES);
          assertThat(Rig.admitted(node.limiter("5/1m"), 9)).isEqualTo(5);
        }
      }
    }

    private SmallDisk() {}
  }
}
