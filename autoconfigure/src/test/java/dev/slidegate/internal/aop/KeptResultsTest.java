package dev.slidegate.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.support.Contexts;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** A {@code Mono} that is kept meets the limit of the time at which it is subscribed to. */
class KeptResultsTest {
  static class Service {
    @RateLimited(value = "kept", key = "#tenant")
    Mono<String> ask(String tenant, Mono<String> answer) {
      return answer;
    }
  }

  @Test
  void itMeetsALiveChangeOfLimitAndMode() {
    Contexts.with(
            "slidegate.policies.kept.limit=2/1m\nslidegate.policies.kept.mode=off", Service.class)
        .run(
            context -> {
              Policy policy = context.getBean(Registry.class).limiter("kept").policy();
              Mono<String> whileOff = context.getBean(Service.class).ask("acme", Mono.just("ok"));
              assertThat(Contexts.passing(5, whileOff::block)).isEqualTo(5);

              policy.live().changeInstance(change -> change.withMode(Mode.ENFORCE));
              Mono<String> kept = context.getBean(Service.class).ask("acme", Mono.just("ok"));
              assertThat(Contexts.passing(5, whileOff::block)).isEqualTo(2);

              context.getBean(Registry.class).limiter("kept").override("acme", "5/1m", null);
              assertThat(Contexts.passing(5, kept::block)).isEqualTo(3);

              policy.live().changeInstance(change -> change.withMode(Mode.SHADOW));
              assertThat(Contexts.passing(5, kept::block)).isEqualTo(5);
            });
  }
}
