package dev.slidegate.autoconfigure;

import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.fleet.Fleets;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/**
 * What a web test slice has in place of the parts that it leaves out. Only the slices' own import
 * lists name it.
 */
@AutoConfiguration(before = SlidegateAutoConfiguration.class)
final class SliceAutoConfiguration {

  /** A slice configures no connection to a shared store, so it counts in memory. */
  @Bean
  Fleets slidegateSliceFleets() {
    return Fleets.NONE;
  }

  /** A slice lacks most beans, so naming one fails only the call that needs it. */
  @Bean
  Expressions slidegateSliceExpressions(ConfigurableApplicationContext context) {
    return new Expressions(context.getBeanFactory(), false);
  }
}
