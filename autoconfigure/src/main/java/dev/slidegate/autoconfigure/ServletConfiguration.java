package dev.slidegate.autoconfigure;

import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.http.FilterPass;
import dev.slidegate.internal.http.HttpSupport;
import dev.slidegate.internal.http.route.ActuatorPaths;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.servlet.MvcRefusals;
import dev.slidegate.internal.servlet.RateLimitFilter;
import dev.slidegate.internal.servlet.RefusalWriter;
import dev.slidegate.internal.servlet.ServletExchanges;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.util.pattern.PathPatternParser;

/** The filter's two passes, and the answer to a refusal. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
final class ServletConfiguration {
  private static final int SECURITY_ORDER = -100;

  @Bean
  ServerForwarding slidegateServerForwarding(
      Environment environment, Settings settings, ObjectProvider<ServletContext> context) {
    return new ServerForwarding(
        environment, settings.http(), () -> context.getObject().getServerInfo());
  }

  @Bean
  ServletExchanges slidegateExchanges(Settings settings, ServerForwarding forwarding) {
    return new ServletExchanges(new HttpSupport(settings.http(), forwarding.header()));
  }

  @Bean
  RefusalWriter slidegateRefusals(
      ServletExchanges exchanges,
      ListableBeanFactory beans,
      ObjectProvider<RefusalWriter.Mvc> mvc) {
    SingletonSupplier<Optional<RefusalWriter.Mvc>> found =
        SingletonSupplier.of(() -> Optional.ofNullable(mvc.getIfAvailable()));
    return new RefusalWriter(exchanges, beans, () -> found.obtain().orElse(null));
  }

  @Bean
  FilterRegistrationBean<RateLimitFilter> slidegateFilter(
      Rules rules, ServletExchanges exchanges, RefusalWriter refusals, ApplicationContext context) {
    return pass(false, rules, exchanges, refusals, context);
  }

  @Bean
  FilterRegistrationBean<RateLimitFilter> slidegateAuthenticatedFilter(
      Rules rules, ServletExchanges exchanges, RefusalWriter refusals, ApplicationContext context) {
    return pass(true, rules, exchanges, refusals, context);
  }

  private static FilterRegistrationBean<RateLimitFilter> pass(
      boolean afterAuthentication,
      Rules rules,
      ServletExchanges exchanges,
      RefusalWriter refusals,
      ApplicationContext context) {
    List<Rules.Routed> routes =
        rules.routes().stream()
            .filter(routed -> routed.route().afterAuthentication() == afterAuthentication)
            .toList();
    Environment environment = context.getEnvironment();
    Supplier<PathPatternParser> parser =
        () ->
            context
                .getBeanProvider(PathPatternParser.class)
                .getIfUnique(() -> PathPatternParser.defaultInstance);
    FilterRegistrationBean<RateLimitFilter> registration =
        new FilterRegistrationBean<>(
            new RateLimitFilter(
                new FilterPass(routes, parser, ActuatorPaths.of(environment)),
                rules.registry().admitter(),
                exchanges,
                refusals));
    long securityOrder =
        environment.getProperty("spring.security.filter.order", Integer.class, SECURITY_ORDER);
    long order = securityOrder + (afterAuthentication ? 1 : -1);
    registration.setOrder((int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, order)));
    registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.FORWARD);
    registration.setEnabled(!afterAuthentication || !routes.isEmpty());
    return registration;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(DispatcherServlet.class)
  static final class Mvc {
    @Bean
    MvcRefusals slidegateMvcRefusals(RefusalWriter refusals, ListableBeanFactory beans) {
      return new MvcRefusals(refusals, beans);
    }
  }
}
