package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class ControlsTest {
  @Test
  void changesOfTheLimitAndOfTheModeDoNotUndoEachOther() {
    try (Rig rig = new Rig()) {
      Policy policy = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1m").policy();
      Controls controls = new Controls(rig.registry);

      long undone =
          Race.sum(
              2,
              thread ->
                  IntStream.rangeClosed(1, 500)
                      .filter(
                          round ->
                              thread == 0
                                  ? losesLimit(controls, policy, round)
                                  : losesMode(controls, policy, round))
                      .count());

      assertThat(undone).isZero();
    }
  }

  private static boolean losesLimit(Controls controls, Policy policy, int round) {
    controls.change(policy, round + "/1m", null, null, AuditNote.NONE);
    return policy.settings().limit().capacity() != round;
  }

  private static boolean losesMode(Controls controls, Policy policy, int round) {
    Mode mode = round % 2 == 0 ? Mode.SHADOW : Mode.ENFORCE;
    controls.change(policy, null, mode.name(), null, AuditNote.NONE);
    return policy.settings().mode() != mode;
  }

  @Test
  void theLogNamesTheOperatorOnOneLine(CapturedOutput log) {
    try (Rig rig = new Rig()) {
      Policy policy = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1m").policy();

      new Controls(rig.registry)
          .change(policy, null, "off", null, Fields.audit(null, () -> "night\nshift"));

      assertThat(log).contains("to 1/1m (off) for \"night shift\"");
    }
  }
}
