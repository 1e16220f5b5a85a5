package dev.slidegate.autoconfigure;

import dev.slidegate.internal.actuate.EndpointHints;
import dev.slidegate.internal.actuate.SlidegateEndpoint;
import dev.slidegate.internal.rule.Rules;
import org.springframework.boot.actuate.autoconfigure.endpoint.PropertiesEndpointAccessResolver;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;

/** Adds the actuator endpoint to an application that exposes it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ImportRuntimeHints(EndpointHints.class)
final class EndpointConfiguration {
  @Bean
  @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
  SlidegateEndpoint slidegateEndpoint(Rules rules, Environment environment) {
    return new SlidegateEndpoint(rules, isWritable(environment));
  }

  /**
   * Boot would also grant writes for {@code management.endpoints.access.default}, which may have
   * been set long before Slidegate was added. Switching limits off takes a property that names it.
   */
  private static boolean isWritable(Environment environment) {
    return environment.containsProperty(SlidegateEndpoint.ACCESS_PROPERTY)
        && new PropertiesEndpointAccessResolver(environment)
                .accessFor(EndpointId.of(SlidegateEndpoint.ID), Access.READ_ONLY)
            == Access.UNRESTRICTED;
  }
}
