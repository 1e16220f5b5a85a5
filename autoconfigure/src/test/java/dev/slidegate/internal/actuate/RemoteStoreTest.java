package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.policy.AuditTrail;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.support.MemoryBackend;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** What the endpoint says about a store that is shared, and can be down. */
class RemoteStoreTest {
  private final MemoryBackend store = new MemoryBackend();
  @AutoClose private final Connection connection = new Connection(store, Duration.ofSeconds(5));

  @Test
  void aResetReachesEveryInstanceOrFailsWith503() {
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(SlidegateAutoConfiguration.class))
        .withBean(
            Fleets.class,
            () -> (kind, policy, time) -> Fleet.join(connection, StoreClock.OWN, time))
        .withPropertyValues(
            "slidegate.policies.api.limit=1/1m",
            "slidegate.store=redis",
            "spring.application.name=shop")
        .run(
            context -> {
              var endpoint = new SlidegateEndpoint(context.getBean(Rules.class), true);
              Policy policy = context.getBean(Rules.class).registry().limiter("api").policy();
              policy.store().charge("k", policy.settings().limit(), 1);
              assertThat(
                      endpoint.reset(SecurityContext.NONE, "api", "k", null, null, null).getBody())
                  .asString()
                  .contains("Every instance follows within a second");

              store.down();
              await().until(() -> !connection.isAvailable());

              var answer = endpoint.reset(SecurityContext.NONE, "api", "k", null, null, null);
              assertThat(answer.getStatus()).isEqualTo(503);
              assertThat(answer.getBody()).asString().contains("Not done", "its store failed");
              assertThat(policy.audit().entries())
                  .extracting(AuditTrail.Entry::result)
                  .containsExactly("not-done", "done");
              assertThat(endpoint.inspect("api", "k", null, null, null, null, null).getStatus())
                  .isEqualTo(503);
              assertThat(
                      ((Reports.Overview) endpoint.overview("k", null, null).getBody())
                          .unreadable())
                  .containsExactly("api");
              PolicyReport api =
                  (PolicyReport)
                      endpoint.inspect("api", null, null, null, null, null, null).getBody();
              assertThat(api.store().type()).isEqualTo("redis");
              assertThat(api.store().available()).isFalse();
              assertThat(api.settings()).containsEntry("on-store-failure", "share");
            });
  }
}
