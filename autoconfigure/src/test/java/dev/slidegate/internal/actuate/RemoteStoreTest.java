package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.RemoteStores;
import dev.slidegate.internal.store.Store;
import java.lang.reflect.InvocationHandler;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** What the endpoint says about a store that is shared, and can be down. */
class RemoteStoreTest {
  private final AtomicBoolean up = new AtomicBoolean(true);

  private Store switchable(Store local) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("reset") && !up.get()) {
            throw new IllegalStateException("Connection refused");
          }
          return switch (method.getName()) {
            case "isAvailable" -> up.get();
            default ->
                Store.class
                    .getMethod(method.getName(), method.getParameterTypes())
                    .invoke(local, arguments);
          };
        };
    return (Store)
        java.lang.reflect.Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {RemoteStore.class}, handler);
  }

  @Test
  void aResetReachesEveryInstanceOrFailsWith503() {
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(SlidegateAutoConfiguration.class))
        .withBean(
            RemoteStores.class,
            () -> (limit, onFailure, local, counts) -> switchable(local),
            bean -> bean.setPrimary(true))
        .withPropertyValues(
            "slidegate.policies.api.limit=1/1m",
            "slidegate.store=redis",
            "spring.application.name=shop")
        .run(
            context -> {
              var endpoint = new SlidegateEndpoint(context.getBean(Rules.class), true);
              Policy policy = context.getBean(Rules.class).registry().limiter("api").policy();
              policy.store().charge("k", policy.settings().limit(), 1);
              assertThat(endpoint.reset(SecurityContext.NONE, "api", "k", null, null).getBody())
                  .asString()
                  .contains("Every instance follows within a second");

              up.set(false);

              var answer = endpoint.reset(SecurityContext.NONE, "api", "k", null, null);
              assertThat(answer.getStatus()).isEqualTo(503);
              assertThat(answer.getBody()).asString().contains("its store failed");
              assertThat(endpoint.inspect("api", "k", null, null).getStatus()).isEqualTo(503);
              PolicyReport api = endpoint.overview().policies().get("api");
              assertThat(api.store().type()).isEqualTo("redis");
              assertThat(api.store().available()).isFalse();
              assertThat(api.settings()).containsEntry("on-store-failure", "local");
            });
  }
}
