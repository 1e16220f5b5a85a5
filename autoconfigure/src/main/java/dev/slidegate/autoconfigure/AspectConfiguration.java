package dev.slidegate.autoconfigure;

import dev.slidegate.internal.aop.InstantiatedBeans;
import dev.slidegate.internal.aop.LimitedMethods;
import dev.slidegate.internal.aop.RateLimitAdvisor;
import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.http.RemoteCalls;
import dev.slidegate.internal.rule.Rules;
import org.springframework.aop.Advisor;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;

/** The beans behind {@code @RateLimited}. */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@Import({
  AspectConfiguration.ProxyCreator.class,
  ListenersConfiguration.class,
  ProtocolsConfiguration.class
})
final class AspectConfiguration {

  /** Without AspectJ, Spring applies only advisors that have the infrastructure role. */
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Advisor slidegateAdvisor(ObjectProvider<LimitedMethods> methods) {
    return RateLimitAdvisor.inbound(methods::getObject);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Advisor slidegateOutboundAdvisor(
      ObjectProvider<LimitedMethods> methods, ConfigurableListableBeanFactory beans) {
    return RateLimitAdvisor.outbound(methods::getObject, () -> mayHaveOutbound(beans), false);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Advisor slidegateTransactionalOutboundAdvisor(
      ObjectProvider<LimitedMethods> methods, ConfigurableListableBeanFactory beans) {
    return RateLimitAdvisor.outbound(methods::getObject, () -> mayHaveOutbound(beans), true);
  }

  /**
   * It creates no settings, which an ahead-of-time build may lack. By the first call they exist.
   */
  private static boolean mayHaveOutbound(ConfigurableListableBeanFactory beans) {
    return !(beans.getSingleton("slidegateSettings") instanceof Settings settings)
        || settings.policies().stream().anyMatch(policy -> policy.outbound() != null);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static InstantiatedBeans slidegateInstantiatedBeans() {
    return new InstantiatedBeans();
  }

  @Bean
  CurrentExchange slidegateCurrentExchange(ObjectProvider<Exchange.Finder> web) {
    return new CurrentExchange(web.getIfAvailable(() -> Exchange.Finder.NONE));
  }

  @Bean
  RemoteCalls slidegateRemoteCalls(Settings settings, Rules rules) {
    return new RemoteCalls(settings.http(), rules);
  }

  @Bean
  LimitedMethods slidegateLimitedMethods(
      Rules rules, CurrentExchange exchanges, RemoteCalls remote, ApplicationContext context) {
    boolean asyncEnabled =
        context.getBeanNamesForType(AsyncAnnotationBeanPostProcessor.class, false, false).length
            > 0;
    return new LimitedMethods(rules, exchanges, remote, asyncEnabled, context.getEnvironment());
  }

  /** Boot registers none in a test slice or under {@code spring.aop.auto=false}. */
  static final class ProxyCreator implements ImportBeanDefinitionRegistrar {
    private final Environment environment;

    ProxyCreator(Environment environment) {
      this.environment = environment;
    }

    @Override
    public void registerBeanDefinitions(
        AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
      if (!registry.containsBeanDefinition(AopConfigUtils.AUTO_PROXY_CREATOR_BEAN_NAME)) {
        AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        if (environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true)) {
          AopConfigUtils.forceAutoProxyCreatorToUseClassProxying(registry);
        }
      }
    }
  }
}
