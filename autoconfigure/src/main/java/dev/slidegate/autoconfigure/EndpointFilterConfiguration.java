package dev.slidegate.autoconfigure;

import dev.slidegate.internal.actuate.SlidegateEndpoint;
import dev.slidegate.internal.actuate.web.EndpointRequests;
import dev.slidegate.internal.actuate.web.ReactiveEndpointFilter;
import dev.slidegate.internal.actuate.web.ServletEndpointFilter;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointProperties;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.StringUtils;

/** Puts the endpoint's filter on whichever port the actuator has. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnBean({SlidegateEndpoint.class, WebEndpointProperties.class})
final class EndpointFilterConfiguration {

  /** Read from the properties, since asking the actuator would create every endpoint early. */
  private static EndpointRequests requests(WebEndpointProperties web) {
    String name = web.getPathMapping().getOrDefault(SlidegateEndpoint.ID, SlidegateEndpoint.ID);
    return new EndpointRequests(
        web.getBasePath() + "/" + StringUtils.trimLeadingCharacter(name, '/'));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class Servlet {
    @Bean
    ServletEndpointFilter slidegateEndpointFilter(WebEndpointProperties web) {
      return new ServletEndpointFilter(requests(web));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class Reactive {
    @Bean
    ReactiveEndpointFilter slidegateEndpointFilter(WebEndpointProperties web) {
      return new ReactiveEndpointFilter(requests(web));
    }
  }
}
