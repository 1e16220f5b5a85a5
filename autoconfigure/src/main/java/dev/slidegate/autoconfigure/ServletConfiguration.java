package dev.slidegate.autoconfigure;

import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.http.FilterPass;
import dev.slidegate.internal.http.FilterStage;
import dev.slidegate.internal.http.HttpSupport;
import dev.slidegate.internal.http.route.ActuatorPaths;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.servlet.Mvc;
import dev.slidegate.internal.servlet.MvcApiVersions;
import dev.slidegate.internal.servlet.MvcRefusals;
import dev.slidegate.internal.servlet.RateLimitFilter;
import dev.slidegate.internal.servlet.RefusalWriter;
import dev.slidegate.internal.servlet.ServletExchanges;
import dev.slidegate.internal.servlet.SpringMvc;
import dev.slidegate.internal.servlet.TomcatWebSocket;
import dev.slidegate.internal.servlet.form.Forms;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletContext;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnNotWarDeployment;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.util.pattern.PathPatternParser;

/** The filter's stages on the servlet stack, and the answer to a refusal. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ImportRuntimeHints(ServletConfiguration.Hints.class)
final class ServletConfiguration {
  private static final int SECURITY_ORDER = -100;
  private static final boolean VERSIONS_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.web.accept.ApiVersionStrategy",
          ServletConfiguration.class.getClassLoader());

  @Bean
  HttpSupport slidegateHttp(Settings settings, Rules rules, Environment environment) {
    return new HttpSupport(settings.http(), ServerForwarding.header(environment), rules);
  }

  /** Boot's settings for forwarding act only on a server that Boot starts itself. */
  @Bean
  @ConditionalOnNotWarDeployment
  ServerForwarding slidegateServerForwarding(
      Environment environment, Settings settings, ObjectProvider<ServletContext> context) {
    return new ServerForwarding(
        environment, settings.http(), () -> context.getObject().getServerInfo());
  }

  @Bean
  ServletExchanges slidegateExchanges(HttpSupport http, ObjectProvider<Mvc> mvc) {
    return new ServletExchanges(http, () -> mvc.getIfAvailable(() -> Mvc.NONE));
  }

  @Bean
  RefusalWriter slidegateRefusals(ServletExchanges exchanges, ApplicationContext context) {
    return new RefusalWriter(exchanges, context);
  }

  @Bean
  FilterRegistrationBean<RateLimitFilter> slidegateFilter(
      Rules rules, RefusalWriter refusals, ApplicationContext context) {
    return besideSecurity(
        filter(FilterStage.BEFORE_SECURITY, rules, refusals, context), -1, context);
  }

  @Bean
  FilterRegistrationBean<RateLimitFilter> slidegateAuthenticatedFilter(
      Rules rules, RefusalWriter refusals, ApplicationContext context) {
    FilterRegistrationBean<RateLimitFilter> registration =
        besideSecurity(filter(FilterStage.AFTER_SECURITY, rules, refusals, context), 1, context);
    registration.setEnabled(!FilterStage.AFTER_SECURITY.routes(rules).isEmpty());
    return registration;
  }

  /** Apart, because Spring loads what an annotation names before it looks at the condition. */
  @Configuration(proxyBeanMethods = false)
  static final class Last {
    /** Among filters of the lowest precedence, Boot puts plain beans after registrations. */
    @Bean
    @FilterRegistration(
        matchAfter = true,
        dispatcherTypes = {DispatcherType.REQUEST, DispatcherType.FORWARD})
    RateLimitFilter slidegateLastFilter(
        Rules rules, RefusalWriter refusals, ApplicationContext context) {
      return filter(FilterStage.LAST, rules, refusals, context);
    }
  }

  private static RateLimitFilter filter(
      FilterStage stage, Rules rules, RefusalWriter refusals, ApplicationContext context) {
    Environment environment = context.getEnvironment();
    FilterPass pass =
        new FilterPass(
            stage.routes(rules),
            ActuatorPaths.of(environment),
            () ->
                context
                    .getBeanProvider(PathPatternParser.class)
                    .getIfUnique(() -> PathPatternParser.defaultInstance),
            () -> VERSIONS_PRESENT ? MvcApiVersions.find(context) : null);
    return new RateLimitFilter(
        stage, pass, rules.registry(), refusals, new Forms(rules, environment));
  }

  private static FilterRegistrationBean<RateLimitFilter> besideSecurity(
      RateLimitFilter filter, int offset, ApplicationContext context) {
    FilterRegistrationBean<RateLimitFilter> registration = new FilterRegistrationBean<>(filter);
    long security =
        context
            .getEnvironment()
            .getProperty("spring.security.filter.order", Integer.class, SECURITY_ORDER);
    registration.setOrder(
        (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, security + offset)));
    registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.FORWARD);
    return registration;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(DispatcherServlet.class)
  static final class WithMvc {
    @Bean
    SpringMvc slidegateMvc(WebApplicationContext context) {
      return new SpringMvc(context);
    }

    @Bean
    MvcRefusals slidegateMvcRefusals(HttpSupport http, RefusalWriter writer, SpringMvc mvc) {
      return new MvcRefusals(http.refusals(), writer, mvc);
    }
  }

  /** What is reached by reflection on Tomcat: the socket's peer, and a WebSocket's handler. */
  static final class Hints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
      hints
          .reflection()
          .registerTypeIfPresent(
              loader,
              "org.apache.catalina.connector.RequestFacade",
              type -> type.withField("request"))
          .registerTypeIfPresent(
              loader,
              "org.apache.catalina.connector.Request",
              type -> type.withMethod("getPeerAddr", List.of(), ExecutableMode.INVOKE));
      if (ClassUtils.isPresent("org.apache.tomcat.websocket.server.WsHttpUpgradeHandler", loader)) {
        hints
            .reflection()
            .registerType(TomcatWebSocket.class, MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS);
      }
    }
  }
}
