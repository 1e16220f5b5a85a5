package dev.slidegate.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.support.Contexts;
import org.junit.jupiter.api.Test;

class OverflowTest {
  static class Service {
    @RateLimited(value = "few", key = "#tenant")
    void call(String tenant) {}
  }

  @Test
  void aCallInAnOverflowWindowCountsOnceWhetherItPassesOrNot() {
    Contexts.with(
            "slidegate.policies.few.limit=2/1m\nslidegate.policies.few.max-keys=1", Service.class)
        .run(
            context -> {
              Service service = context.getBean(Service.class);
              service.call("known");

              assertThat(Contexts.passing(7, () -> service.call("newcomer"))).isEqualTo(2);

              assertThat(
                      context.getBean(Registry.class).limiter("few").policy().local().overflows())
                  .isEqualTo(7);
            });
  }
}
