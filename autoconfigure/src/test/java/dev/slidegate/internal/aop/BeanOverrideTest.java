package dev.slidegate.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

@SpringJUnitConfig({BeanOverrideTest.Reports.class, SlidegateAutoConfiguration.class})
class BeanOverrideTest {
  static class Reports {
    @RateLimited(limit = "1/1h")
    public String latest() {
      return "real";
    }
  }

  @TestBean private Reports reports;

  static Reports reports() {
    return new Reports() {
      @Override
      public String latest() {
        return "fake";
      }
    };
  }

  @Test
  void aTestsReplacementForALimitedBeanNeedsNoProxy() {
    assertThat(reports.latest()).isEqualTo("fake");
  }
}
