package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.support.Contexts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class SecretOverrideTest {
  static class Service {
    @RateLimited(value = "open", key = "#token")
    void call(String token) {}
  }

  @Test
  void anAnnotationsSecretKeyIsMaskedUnderAPolicyWhoseOwnKeyIsOpen(CapturedOutput log) {
    Contexts.with(
            "slidegate.policies.open.limit=1/s\nslidegate.policies.open.key=principal",
            Service.class)
        .run(
            context -> {
              Registry registry = context.getBean(Registry.class);
              Limiter limiter = registry.limiter("open");
              new KeyControls(
                      limiter,
                      NamedKey.of(limiter, "dummy-token", null, null),
                      AuditNote.NONE,
                      null)
                  .reset();
            });

    assertThat(log).contains("Reset key \"*** #").doesNotContain("dummy-token");
  }
}
