package dev.slidegate.internal.disk;

import static dev.slidegate.internal.disk.Node.used;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.support.Warnings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a start makes of files that are not as they were written. */
class DamageTest {
  private static final List<String> KEYS =
      IntStream.range(0, 500).mapToObj(key -> "key-" + key).toList();

  private final ManualTimeSource time = new ManualTimeSource();
  private Path path;
  private byte[] earlierHeader;

  /** Two files, and a header as a crash could have left it before the second was forced. */
  @BeforeEach
  void fill(@TempDir Path parent) throws IOException {
    path = parent.resolve("data");
    for (List<String> keys : List.of(KEYS.subList(0, 250), KEYS.subList(250, 500))) {
      earlierHeader = Files.exists(path) ? Files.readAllBytes(header()) : new byte[0];
      try (Node node = new Node(path, time)) {
        Limiter limiter = node.limiter("5/month");
        keys.forEach(key -> limiter.tryAcquire(key, 1));
        keys.forEach(key -> limiter.tryAcquire(key, 2));
      }
    }
  }

  private Path header() {
    return path.resolve(Folder.HEADER);
  }

  private Path newest() throws IOException {
    return Node.logFiles(path).get(1);
  }

  private long keysKept() {
    try (Node node = new Node(path, time)) {
      Limiter limiter = node.limiter("5/month");
      limiter.tryAcquire("newcomer");
      return KEYS.stream().filter(key -> used(limiter, key) == 3).count();
    }
  }

  private static void edit(Path file, UnaryOperator<byte[]> change) throws IOException {
    Files.write(file, change.apply(Files.readAllBytes(file)));
  }

  private static void flip(Path file, int offset) throws IOException {
    edit(file, bytes -> ByteBuffer.wrap(bytes).put(offset, (byte) (bytes[offset] ^ 0x10)).array());
  }

  private void assertStops(String... message) throws IOException {
    Map<Path, String> before = contents();
    assertThatThrownBy(this::keysKept)
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(path.toString())
        .hasMessageContainingAll(message);
    assertThat(contents()).isEqualTo(before);
  }

  private Map<Path, String> contents() throws IOException {
    Map<Path, String> contents = new HashMap<>();
    try (Stream<Path> files = Files.list(path)) {
      for (Path file : files.toList()) {
        contents.put(file, Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    return contents;
  }

  @ParameterizedTest
  @ValueSource(ints = {-3, -20, 11})
  void aTornEndAfterAShutdownLosesNothing(int bytesMore) throws IOException {
    edit(
        newest(),
        bytes -> {
          byte[] torn = Arrays.copyOf(bytes, bytes.length + bytesMore);
          Arrays.fill(torn, Math.min(bytes.length, torn.length), torn.length, (byte) 7);
          return torn;
        });

    assertThat(keysKept()).isEqualTo(500);
    assertThat(keysKept()).isEqualTo(500);
  }

  @Test
  void aTornLastRecordIsDroppedAndTheLogGoesOn() throws IOException {
    Files.write(header(), earlierHeader);
    edit(newest(), bytes -> Arrays.copyOf(Arrays.copyOf(bytes, bytes.length - 60), 32 << 10));

    try (Warnings warnings = new Warnings()) {
      assertThat(keysKept()).isEqualTo(499);
      assertThat(warnings.toString()).contains("torn record");
    }
    try (Node node = new Node(path, time)) {
      assertThat(used(node.limiter("5/month"), "newcomer")).isEqualTo(1);
    }
  }

  @Test
  void aPowerCutMayLeaveAHoleInWhatWasNotForced() throws IOException {
    Files.write(header(), earlierHeader);
    edit(newest(), bytes -> ByteBuffer.wrap(bytes).put(4096, new byte[512]).array());

    assertThat(keysKept()).isBetween(280L, 300L).isEqualTo(keysKept());
  }

  @Test
  void aFlawAmidRecordsThatWereNotForcedIsStillDamage() throws IOException {
    Files.write(header(), earlierHeader);
    flip(newest(), 4200);

    assertStops("is damaged");
  }

  @Test
  void anyChangedByteStopsTheStartAndLeavesTheFiles() throws IOException {
    for (Path file : List.of(header(), Node.logFiles(path).get(0), newest())) {
      for (int offset = 0; offset < Math.min(Files.size(file), 120); offset++) {
        flip(file, offset);
        assertStops("Its files are unchanged");
        flip(file, offset);
      }
    }
    assertThat(keysKept()).isEqualTo(500);
  }

  @Test
  void aFileThatIsCutOrMissingStopsTheStart() throws IOException {
    List<Path> files = new ArrayList<>(Node.logFiles(path));
    files.add(header());
    for (Path file : files) {
      byte[] whole = Files.readAllBytes(file);
      Files.write(file, Arrays.copyOf(whole, whole.length / 2));
      assertStops("is damaged", file.getFileName().toString());
      Files.delete(file);
      assertStops("is damaged", file.getFileName().toString());
      Files.write(file, whole);
    }
  }

  @Test
  void aNewerFormatStopsTheStart() throws IOException {
    edit(header(), bytes -> ByteBuffer.wrap(bytes).putInt(Long.BYTES, 2).array());

    assertStops("format 2", "newer");
  }
}
