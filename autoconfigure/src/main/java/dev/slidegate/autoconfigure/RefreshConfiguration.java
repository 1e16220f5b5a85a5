package dev.slidegate.autoconfigure;

import dev.slidegate.internal.config.Refresh;
import dev.slidegate.internal.config.SlidegateProperties;
import dev.slidegate.internal.rule.Rules;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/** Follows Spring Cloud's refresh. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(EnvironmentChangeEvent.class)
final class RefreshConfiguration {

  @Bean
  Listener slidegateRefreshListener(
      SlidegateProperties slidegateProperties, Rules rules, Environment environment) {
    return new Listener(new Refresh(slidegateProperties, rules, environment));
  }

  /** It goes first, since a listener that fails on some other bad value hides the event. */
  record Listener(Refresh refresh) implements ApplicationListener<EnvironmentChangeEvent>, Ordered {
    @Override
    public void onApplicationEvent(EnvironmentChangeEvent event) {
      refresh.run();
    }

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }
  }
}
