package dev.slidegate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.WindowRegistry;
import dev.slidegate.support.Contexts;
import org.junit.jupiter.api.Test;

class ChildContextTest {
  @Test
  void aChildInjectsTheRegistryThatItsOwnPoliciesCountIn() {
    Contexts.with("")
        .run(
            parent ->
                Contexts.with("slidegate.policies.own.limit=7/1m")
                    .withParent(parent)
                    .run(
                        child ->
                            assertThat(
                                    child
                                        .getBean(WindowRegistry.class)
                                        .limiter("own")
                                        .peek("k")
                                        .limit())
                                .isEqualTo(7)));
  }
}
