package dev.slidegate.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.table.LocalState;
import org.junit.jupiter.api.Test;

class KeyLabelsTest {
  private final KeyLabels labels = new KeyLabels(new LocalState(() -> 0));

  @Test
  void anOpenKeyIsItsOwnLabel() {
    assertThat(labels.of("203.0.113.7", false)).isEqualTo("203.0.113.7");
  }

  @Test
  void aSecretShowsItsEndOnlyIfItIsLong() {
    assertThat(labels.of("0123456789abcde", true)).matches("\\*{3} #\\p{XDigit}{8}");
    assertThat(labels.of("0123456789abcdef", true)).matches("\\*{3}cdef #\\p{XDigit}{8}");
  }

  @Test
  void aLabelTellsSecretsApartButIsNoUseAfterARestart() {
    assertThat(labels.of("alice", true))
        .isEqualTo(labels.of("alice", true))
        .isNotEqualTo(labels.of("bob", true))
        .isNotEqualTo(new KeyLabels(new LocalState(() -> 0)).of("alice", true));
  }

  @Test
  void longKeysAreCutAndStayDistinct() {
    String start = "/".repeat(10_000);
    assertThat(labels.of(start + "a", false))
        .hasSizeLessThan(150)
        .isNotEqualTo(labels.of(start + "b", false));
  }

  @Test
  void noCutSplitsACharacter() {
    String key = "a" + "📚".repeat(200) + "z";
    assertThat(labels.of(key, true)).startsWith("***📚📚📚z #");
    assertThat(labels.of(key, false)).startsWith("a" + "📚".repeat(127) + "... #");
  }
}
