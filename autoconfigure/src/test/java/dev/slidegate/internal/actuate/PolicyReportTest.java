package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.config.Refresh;
import dev.slidegate.internal.config.SlidegateProperties;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.support.Contexts;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.util.TestPropertyValues;

class PolicyReportTest {
  @Test
  void itShowsTheTiersOfTheLatestRefresh() {
    Contexts.with(
            """
            slidegate.policies.api.limit=1/1m
            slidegate.policies.api.tier=#key
            slidegate.policies.api.tiers.pro=5/1m
            """)
        .run(
            context -> {
              Rules rules = context.getBean(Rules.class);
              TestPropertyValues.of("slidegate.policies.api.tiers.pro=20/1m").applyTo(context);
              new Refresh(
                      context.getBean(SlidegateProperties.class), rules, context.getEnvironment())
                  .run();

              assertThat(
                      PolicyReport.of(
                              rules.registry().limiter("api").policy(),
                              rules,
                              null,
                              null,
                              null,
                              null)
                          .settings())
                  .containsEntry("tiers.pro", "20/1m");
            });
  }
}
