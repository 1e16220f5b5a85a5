package dev.slidegate.autoconfigure;

import dev.slidegate.internal.client.BuilderPostProcessor;
import dev.slidegate.internal.client.ClientKind;
import dev.slidegate.internal.client.CustomizerFactory;
import dev.slidegate.internal.client.GatewayLimits;
import dev.slidegate.internal.client.LimitedClients;
import dev.slidegate.internal.client.OutboundLimits;
import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.rule.PolicyDefinition;
import dev.slidegate.internal.rule.Rules;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Role;
import org.springframework.core.io.ResourceLoader;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** The beans that pace the application's own requests. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(RestClient.class)
@ImportRuntimeHints(ClientConfiguration.Hints.class)
final class ClientConfiguration {

  @Bean
  OutboundLimits slidegateOutboundLimits(Rules rules) {
    return new OutboundLimits(rules);
  }

  @Bean
  LimitedClients slidegateLimitedClients(Settings settings, ObjectProvider<OutboundLimits> limits) {
    return new LimitedClients(
        settings.enabled()
            && settings.policies().stream()
                .map(PolicyDefinition::outbound)
                .anyMatch(outbound -> outbound != null && !outbound.hosts().isEmpty()),
        limits::getObject);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static CustomizerFactory slidegateRestClientCustomizer(
      ResourceLoader loader, ObjectProvider<LimitedClients> clients) {
    return new CustomizerFactory(
        ClientKind.REST_CLIENT, loader.getClassLoader(), clients::getObject);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static CustomizerFactory slidegateRestTemplateCustomizer(
      ResourceLoader loader, ObjectProvider<LimitedClients> clients) {
    return new CustomizerFactory(
        ClientKind.REST_TEMPLATE, loader.getClassLoader(), clients::getObject);
  }

  @Bean
  static BuilderPostProcessor slidegateRestClientBuilders(ObjectProvider<LimitedClients> clients) {
    return new BuilderPostProcessor(
        ClientKind.REST_CLIENT, RestClient.Builder.class, clients::getObject);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(WebClient.class)
  static final class Reactive {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CustomizerFactory slidegateWebClientCustomizer(
        ResourceLoader loader, ObjectProvider<LimitedClients> clients) {
      return new CustomizerFactory(
          ClientKind.WEB_CLIENT, loader.getClassLoader(), clients::getObject);
    }

    @Bean
    static BuilderPostProcessor slidegateWebClientBuilders(ObjectProvider<LimitedClients> clients) {
      return new BuilderPostProcessor(
          ClientKind.WEB_CLIENT, WebClient.Builder.class, clients::getObject);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(GlobalFilter.class)
  static final class Gateway {
    @Bean
    GatewayLimits slidegateGatewayLimits(OutboundLimits limits) {
      return new GatewayLimits(limits);
    }
  }

  static final class Hints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classes) {
      for (ClientKind kind : ClientKind.values()) {
        kind.customizer(classes)
            .ifPresent(
                type -> {
                  hints.reflection().registerType(type);
                  hints.proxies().registerJdkProxy(type);
                });
      }
      Stream.of("client.RestClient$Builder", "reactive.function.client.WebClient$Builder")
          .map("org.springframework.web."::concat)
          .filter(name -> ClassUtils.isPresent(name, classes))
          .map(name -> ClassUtils.resolveClassName(name, classes))
          .forEach(
              type -> {
                hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
                hints.proxies().registerJdkProxy(AopProxyUtils.completeJdkProxyInterfaces(type));
              });
    }
  }
}
