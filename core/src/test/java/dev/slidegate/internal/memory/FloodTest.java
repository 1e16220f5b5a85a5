package dev.slidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Rig;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

/** Runs in a JVM of its own, for the sake of its small heap. */
class FloodTest {

  @Test
  void tenMillionOneOffKeysPassThroughASmallHeapAndFreeNobody() throws Exception {
    String java = ProcessHandle.current().info().command().orElseThrow();
    Process flood =
        new ProcessBuilder(
                java,
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Flood.class.getName())
            .redirectErrorStream(true)
            .start();
    String output = new String(flood.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(flood.waitFor()).as(output).isZero();
    assertThat(output)
        .containsOnlyOnce("holds its maximum of")
        .contains(
            "limited before: true, limited after: true, bounded: true, keys after the window: 0");
  }

  static final class Flood {
    public static void main(String[] args) {
      try (Rig rig = new Rig()) {
        PolicySettings spec = PolicySettings.plain("flooded", "5/1h", StoreKind.MEMORY);
        Limiter limiter = rig.registry.add(spec, unused -> new PlainKeys());
        boolean before = Rig.admitted(limiter, 6) == 5;
        String padding = "x".repeat(4096);
        for (int key = 0; key < 10_000_000; key++) {
          limiter.tryAcquire(key % 1000 == 0 ? padding + key : "key-" + key);
        }
        boolean after = Rig.admitted(limiter, 1) == 0;
        boolean bounded = limiter.policy().local().keys() == limiter.policy().local().maxKeys();
        rig.advance("1h");
        limiter.policy().store().sweep();
        System.out.printf(
            "limited before: %s, limited after: %s, bounded: %s, keys after the window: %d%n",
            before, after, bounded, limiter.policy().local().snapshot().keys());
      }
    }

    private Flood() {}
  }
}
