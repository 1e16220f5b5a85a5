package dev.slidegate.replay.engine;

import dev.slidegate.TimeSource;
import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import dev.slidegate.internal.config.SlidegateProperties;
import dev.slidegate.internal.text.SettingException;
import java.util.Map;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** Slidegate's own beans, wired as in an application. Only those that are asked for are made. */
final class Application implements AutoCloseable {
  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();
  private final Configuration configuration;

  Application(Configuration configuration, SlidegateProperties properties, TimeSource clock) {
    this.configuration = configuration;
    context.setEnvironment(Configuration.environmentOf(Map.of()));
    context.register(SlidegateAutoConfiguration.class);
    context.registerBean(TimeSource.class, () -> clock);
    context.registerBean(
        SlidegateProperties.class, () -> properties, bean -> bean.setPrimary(true));
    context.addBeanFactoryPostProcessor(Application::makeLazy);
    context.refresh();
  }

  private static void makeLazy(ConfigurableListableBeanFactory beans) {
    for (String name : beans.getBeanDefinitionNames()) {
      beans.getBeanDefinition(name).setLazyInit(true);
    }
  }

  <T> T bean(Class<T> type) {
    try {
      return context.getBean(type);
    } catch (BeansException e) {
      close();
      throw e.getMostSpecificCause() instanceof SettingException cause
          ? configuration.explained(cause)
          : e;
    }
  }

  /** Closing the context would first make its listeners, and fail again on a bad setting. */
  @Override
  public void close() {
    context.getBeanFactory().destroySingletons();
  }
}
