package dev.slidegate.autoconfigure;

import dev.slidegate.internal.actuate.PolicyMeters;
import dev.slidegate.internal.actuate.web.RefusalTags;
import dev.slidegate.internal.rule.Rules;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationFilter;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.server.observation.ServerRequestObservationContext;

/** Offers the meters to whichever registries the application has, and tags to its traces. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterBinder.class)
final class MetersConfiguration {

  @Bean
  MeterBinder slidegateMeters(Rules rules) {
    return new PolicyMeters(rules.registry());
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class ServletSpans {
    @Bean
    ObservationFilter slidegateRefusalTags() {
      return new RefusalTags<>(
          ServerRequestObservationContext.class,
          (context, name) ->
              context.getCarrier() == null ? null : context.getCarrier().getAttribute(name));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class ReactiveSpans {
    @Bean
    ObservationFilter slidegateRefusalTags() {
      return new RefusalTags<>(
          org.springframework.http.server.reactive.observation.ServerRequestObservationContext
              .class,
          (context, name) -> context.getAttributes().get(name));
    }
  }
}
