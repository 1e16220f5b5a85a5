package dev.slidegate.internal.aop;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.window.SettingException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Reads every bean's annotations at start-up, so that mistakes stop the start and inline policies
 * have their meters from the beginning. It goes by declared types and creates no bean.
 */
public final class AnnotationCheck {
  private static final Log LOG = LogFactory.getLog(AnnotationCheck.class);

  private final ConfigurableListableBeanFactory beans;
  private final LimitedMethods methods;
  private final boolean webFlux;

  public AnnotationCheck(
      ConfigurableListableBeanFactory beans, LimitedMethods methods, boolean webFlux) {
    this.beans = beans;
    this.methods = methods;
    this.webFlux = webFlux;
  }

  public void run() {
    for (String name : beans.getBeanDefinitionNames()) {
      boolean scopedProxy = beans.containsBeanDefinition(ScopedProxyUtils.getTargetBeanName(name));
      if (scopedProxy || beans.getBeanDefinition(name).isAbstract()) {
        continue;
      }
      Object singleton = beans.getSingleton(name);
      Object bean = singleton instanceof FactoryBean ? null : singleton;
      Class<?> type =
          bean != null ? AopProxyUtils.ultimateTargetClass(bean) : beans.getType(name, false);
      if (type != null && AnnotationUtils.isCandidateClass(type, RateLimited.class)) {
        check(name, ClassUtils.getUserClass(type), bean);
      }
    }
  }

  private void check(String name, Class<?> type, @Nullable Object bean) {
    for (Method method : methodsOf(type)) {
      if (!Annotations.limit(method, type)) {
        continue;
      }
      requireSupported(method, type, bean);
      // Behind an interface stands a class that is not known yet, and names its inline policies.
      if (!type.isInterface() || bean != null) {
        var unused = methods.of(method, type);
      }
      if (bean != null && !isAdvised(bean)) {
        LOG.warn(
            "@RateLimited has no effect on "
                + LimitedMethods.place(type, method)
                + ", because bean "
                + name
                + " has no proxy for it. It is a mock, or was created too early: look for a"
                + " BeanPostProcessor that depends on it.");
      }
    }
  }

  private static List<Method> methodsOf(Class<?> type) {
    return Arrays.stream(Proxy.isProxyClass(type) ? type.getInterfaces() : new Class<?>[] {type})
        .flatMap(
            each ->
                Arrays.stream(
                    ReflectionUtils.getUniqueDeclaredMethods(
                        each, ReflectionUtils.USER_DECLARED_METHODS)))
        .sorted(Comparator.comparing(Method::toString))
        .toList();
  }

  private static boolean isAdvised(Object bean) {
    return bean instanceof Advised proxy
        && (Arrays.stream(proxy.getAdvisors()).anyMatch(RateLimitAdvisor.class::isInstance)
            || (AopProxyUtils.getSingletonTarget(bean) instanceof Advised inner
                && isAdvised(inner)));
  }

  private void requireSupported(Method method, Class<?> type, @Nullable Object bean) {
    String annotated = "@RateLimited is on " + LimitedMethods.place(type, method) + ", which ";
    String obstacle = obstacle(method, type, bean);
    if (obstacle != null) {
      throw new SettingException(
          annotated + "a proxy cannot reach because it is " + obstacle,
          "Make it a public method that can be overridden, and declare it in an interface if the bean has a JDK proxy. Or inject WindowRegistry and acquire in code.");
    }
    if (Arrays.stream(method.getParameterTypes())
        .anyMatch(parameter -> parameter.getName().equals("kotlin.coroutines.Continuation"))) {
      throw new SettingException(
          annotated + "is a Kotlin suspend function",
          "Inject WindowRegistry and await its acquireAsync instead.");
    }
    if (webFlux && Annotations.isHandler(method)) {
      throw new SettingException(
          annotated + "is a WebFlux handler, and HTTP limits need the servlet stack",
          "Annotate a service that the handler calls, or use Spring MVC.");
    }
  }

  private static @Nullable String obstacle(Method method, Class<?> type, @Nullable Object bean) {
    int modifiers = method.getModifiers();
    if (Modifier.isPrivate(modifiers) || Modifier.isStatic(modifiers)) {
      return Modifier.toString(modifiers & (Modifier.PRIVATE | Modifier.STATIC));
    }
    if (AopUtils.isJdkDynamicProxy(bean)) {
      boolean exposed =
          Annotations.declarations(AopUtils.getMostSpecificMethod(method, type), type).stream()
              .anyMatch(each -> each.getDeclaringClass().isInterface());
      return exposed ? null : "in no interface of its JDK proxy";
    }
    if (Modifier.isFinal(modifiers)) {
      return "final";
    }
    boolean packagePrivate = !Modifier.isPublic(modifiers) && !Modifier.isProtected(modifiers);
    return packagePrivate
            && !method.getDeclaringClass().getPackageName().equals(type.getPackageName())
        ? "package-private in another package"
        : null;
  }
}
