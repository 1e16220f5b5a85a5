package dev.slidegate.internal.aop;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.core.PriorityOrdered;

/**
 * Notes which beans the factory made itself. Any other was handed to it ready-made, in place of its
 * definition, and Spring puts no proxy around such an object by design.
 */
public final class InstantiatedBeans
    implements BeanDefinitionRegistryPostProcessor, BeanFactoryAware, PriorityOrdered {
  private final Set<String> names = ConcurrentHashMap.newKeySet();

  /** Listens from now on, since the beans that matter are made before the post-processors are. */
  @Override
  public void setBeanFactory(BeanFactory factory) {
    ConfigurableListableBeanFactory beans = (ConfigurableListableBeanFactory) factory;
    beans.addBeanPostProcessor(
        new BeanPostProcessor() {
          @Override
          public Object postProcessBeforeInitialization(Object bean, String name) {
            if (beans.containsBeanDefinition(name)) {
              names.add(name);
            }
            return bean;
          }
        });
  }

  boolean contains(String name) {
    return names.contains(name);
  }

  @Override
  public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
    // Being of this type is what has it created before all other beans.
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
