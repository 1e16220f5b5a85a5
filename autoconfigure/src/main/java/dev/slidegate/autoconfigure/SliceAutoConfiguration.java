package dev.slidegate.autoconfigure;

import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.store.RemoteStores;
import dev.slidegate.internal.table.LocalState;
import dev.slidegate.internal.table.SharedStates;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/**
 * What a web test slice has in place of the parts that it leaves out. Only the slices' own import
 * lists name it.
 */
@AutoConfiguration(before = SlidegateAutoConfiguration.class)
final class SliceAutoConfiguration {

  /** A slice configures no Redis connection, so it counts in memory. */
  @Bean
  @Primary
  RemoteStores slidegateSliceStores() {
    return (limit, onFailure, local, counts) -> local;
  }

  @Bean
  @Primary
  SharedStates slidegateSliceStates() {
    return LocalState::new;
  }

  /** A slice lacks most beans, so naming one fails only the call that needs it. */
  @Bean
  Expressions slidegateSliceExpressions(ConfigurableApplicationContext context) {
    return new Expressions(context.getBeanFactory(), false);
  }
}
