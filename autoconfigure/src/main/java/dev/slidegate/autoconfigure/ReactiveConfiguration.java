package dev.slidegate.autoconfigure;

import dev.slidegate.internal.aop.Annotations;
import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.http.FilterPass;
import dev.slidegate.internal.http.FilterStage;
import dev.slidegate.internal.http.HttpSupport;
import dev.slidegate.internal.http.route.ActuatorPaths;
import dev.slidegate.internal.reactive.LimitedHandlerAdapter;
import dev.slidegate.internal.reactive.PlainHandlers;
import dev.slidegate.internal.reactive.RateLimitWebFilter;
import dev.slidegate.internal.reactive.ReactiveApiVersions;
import dev.slidegate.internal.reactive.ReactiveExchanges;
import dev.slidegate.internal.reactive.ReactiveRefusalWriter;
import dev.slidegate.internal.reactive.RefusalAdvice;
import dev.slidegate.internal.reactive.RequestEnds;
import dev.slidegate.internal.rule.Rules;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.KotlinDetector;
import org.springframework.core.Ordered;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;
import org.springframework.web.reactive.DispatcherHandler;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.util.pattern.PathPatternParser;

/** The filter's stages on WebFlux, and the answer to a refusal. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(DispatcherHandler.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
final class ReactiveConfiguration {
  private static final int SECURITY_ORDER = -100;
  private static final boolean VERSIONS_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.web.reactive.accept.ApiVersionStrategy",
          ReactiveConfiguration.class.getClassLoader());

  @Bean
  ReactiveExchanges slidegateExchanges(Settings settings, Rules rules, ApplicationContext context) {
    String serverHeader =
        isNettyOrNone(serverOf(context)) ? null : ServerForwarding.header(context.getEnvironment());
    return new ReactiveExchanges(new HttpSupport(settings.http(), serverHeader, rules), context);
  }

  /** The factory's type moved between Boot 3 and 4, but its name did not. */
  private static String serverOf(ApplicationContext context) {
    return Arrays.stream(context.getBeanDefinitionNames())
        .map(name -> context.getType(name, false))
        .filter(Objects::nonNull)
        .map(Class::getSimpleName)
        .filter(type -> type.endsWith("ReactiveWebServerFactory"))
        .findFirst()
        .orElse("")
        .replace("ReactiveWebServerFactory", "");
  }

  /** Netty tells the socket's peer, whatever it makes of forwarding headers. */
  private static boolean isNettyOrNone(String server) {
    return server.isEmpty() || server.equals("Netty");
  }

  @Bean
  RequestEnds slidegateRequestEnds(Settings settings) {
    return new RequestEnds(settings.http());
  }

  @Bean
  ReactiveRefusalWriter slidegateRefusals(ReactiveExchanges exchanges, ApplicationContext context) {
    return new ReactiveRefusalWriter(exchanges, context);
  }

  @Bean
  RefusalAdvice slidegateRefusalAdvice(ReactiveRefusalWriter refusals) {
    return new RefusalAdvice(refusals);
  }

  @Bean
  PlainHandlers slidegatePlainHandlers(
      ReactiveRefusalWriter refusals, Settings settings, ApplicationContext context) {
    return new PlainHandlers(
        refusals,
        handler ->
            settings.enabled()
                && Annotations.isLimited(handler.getMethod(), handler.getBeanType())
                && isPlain(handler.getMethod()),
        context);
  }

  private static boolean isPlain(Method method) {
    Class<?> type = method.getReturnType();
    return !KotlinDetector.isSuspendingFunction(method)
        && (CompletionStage.class.isAssignableFrom(type)
            || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) == null);
  }

  @Bean
  LimitedHandlerAdapter slidegateHandlerAdapter(
      ReactiveRefusalWriter refusals, PlainHandlers plainHandlers, ApplicationContext context) {
    return new LimitedHandlerAdapter(refusals, plainHandlers, context);
  }

  @Bean
  SmartInitializingSingleton slidegateForwardingCheck(
      Settings settings, Rules rules, ApplicationContext context) {
    return () -> {
      String server = serverOf(context);
      if (!isNettyOrNone(server)) {
        new ServerForwarding(context.getEnvironment(), settings.http(), () -> server).check(rules);
      }
    };
  }

  @Bean
  RateLimitWebFilter slidegateFilter(
      Rules rules, RequestEnds ends, ReactiveRefusalWriter refusals, ApplicationContext context) {
    return filter(FilterStage.BEFORE_SECURITY, SECURITY_ORDER - 1, rules, ends, refusals, context);
  }

  /** Even a filter that does nothing costs each request two operators. */
  @Bean
  @Nullable RateLimitWebFilter slidegateAuthenticatedFilter(
      Rules rules, RequestEnds ends, ReactiveRefusalWriter refusals, ApplicationContext context) {
    return FilterStage.AFTER_SECURITY.routes(rules).isEmpty()
        ? null
        : filter(FilterStage.AFTER_SECURITY, SECURITY_ORDER + 1, rules, ends, refusals, context);
  }

  /** Among filters of the lowest precedence, the application's are declared first. */
  @Bean
  RateLimitWebFilter slidegateLastFilter(
      Rules rules, RequestEnds ends, ReactiveRefusalWriter refusals, ApplicationContext context) {
    return filter(FilterStage.LAST, Ordered.LOWEST_PRECEDENCE, rules, ends, refusals, context);
  }

  private static RateLimitWebFilter filter(
      FilterStage stage,
      int order,
      Rules rules,
      RequestEnds ends,
      ReactiveRefusalWriter refusals,
      ApplicationContext context) {
    FilterPass pass =
        new FilterPass(
            stage.routes(rules),
            ActuatorPaths.of(context.getEnvironment()),
            () ->
                context
                    .getBeanProvider(RequestMappingHandlerMapping.class)
                    .orderedStream()
                    .findFirst()
                    .map(RequestMappingHandlerMapping::getPathPatternParser)
                    .orElse(PathPatternParser.defaultInstance),
            () -> VERSIONS_PRESENT ? ReactiveApiVersions.find(context) : null);
    return new RateLimitWebFilter(stage, order, pass, rules.registry().admitter(), ends, refusals);
  }
}
