package dev.slidegate.autoconfigure;

import dev.slidegate.internal.actuate.PolicyMeters;
import dev.slidegate.internal.rule.Rules;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Offers the meters to whichever registries the application has. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterBinder.class)
final class MetersConfiguration {

  @Bean
  MeterBinder slidegateMeters(Rules rules) {
    return new PolicyMeters(rules.registry());
  }
}
