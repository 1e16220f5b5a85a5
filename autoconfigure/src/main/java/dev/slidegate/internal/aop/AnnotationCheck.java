package dev.slidegate.internal.aop;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.CurrentUser;
import dev.slidegate.internal.call.KeySource;
import dev.slidegate.internal.call.WayIn;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.text.SettingException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Reads every bean's annotations at start-up, so that mistakes stop the start and inline policies
 * have their meters from the beginning. It goes by declared types and creates no bean.
 */
public final class AnnotationCheck {
  private final ConfigurableListableBeanFactory beans;
  private final LimitedMethods methods;

  private final InstantiatedBeans instantiated;

  public AnnotationCheck(ConfigurableListableBeanFactory beans, LimitedMethods methods) {
    this.beans = beans;
    this.instantiated = beans.getBean(InstantiatedBeans.class);
    this.methods = methods;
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
      if (type != null) {
        check(name, ClassUtils.getUserClass(type), bean);
      }
    }
  }

  private void check(String name, Class<?> type, @Nullable Object bean) {
    Map<Method, List<RateLimited>> limited = Annotations.ofBean(type);
    if (limited.isEmpty() && Annotations.isOnClass(type)) {
      throw new SettingException(
          "@RateLimited is on "
              + LimitedMethods.nameOf(type)
              + ", which has no method that it covers",
          "Put it on the methods that you mean.");
    }
    limited.forEach(
        (method, annotations) -> {
          requireSupported(method, type, bean);
          // Behind a declared interface stands a class that is not known yet, and names inline
          // policies.
          boolean named =
              !type.isInterface()
                  || bean != null
                  || beans.isFactoryBean(name)
                  || annotations.stream().allMatch(annotation -> annotation.limit().isEmpty());
          LimitedMethod read = named ? methods.of(method, type) : null;
          if (read != null) {
            read.rules().stream()
                .flatMap(rule -> rule.keyForms().stream())
                .forEach(key -> requireKeyAtHand(key, read.way(), method, type));
          }
          if (bean != null && !isAdvised(bean) && instantiated.contains(name)) {
            throw new SettingException(
                on(method, type) + "has no proxy, because bean " + name + " was created too early",
                "Look for a BeanPostProcessor that depends on it, and inject it there with @Lazy.");
          }
        });
  }

  /**
   * Such a key would always be missing, so that all callers shared one window or went by address.
   */
  private void requireKeyAtHand(KeyForm key, WayIn way, Method method, Class<?> type) {
    for (KeySource lacking : EnumSet.complementOf(sources(way, method))) {
      if (!key.isSuppliedBy(EnumSet.complementOf(EnumSet.of(lacking)))) {
        throw new SettingException(
            on(method, type)
                + "has a key that needs "
                + lacking.description()
                + ", but "
                + (Ways.takesBatch(way, method) ? "takes a batch" : way.description())
                + " and never has one",
            "Pass the value in as an argument, and use an expression such as key = \"#client\".");
      }
    }
    String absent =
        Annotations.isHandler(method)
            ? key.variableMissingFrom(Annotations.mappedPaths(method, type))
            : null;
    if (absent != null) {
      throw new SettingException(
          on(method, type)
              + "has the key path:"
              + absent
              + ", but no {"
              + absent
              + "} in its mapping",
          "Correct the name, or use an expression over the method's arguments.");
    }
  }

  private EnumSet<KeySource> sources(WayIn way, Method method) {
    EnumSet<KeySource> sources = EnumSet.copyOf(way.sources());
    if (Ways.takesBatch(way, method)) {
      sources.clear();
    } else if (way == WayIn.MCP_TOOL && !seesRequest(method)) {
      sources.retainAll(Set.of(KeySource.USER));
    }
    // Where there is no request, a user can come only from Spring Security's context.
    if (!CurrentUser.SUPPORTED && !sources.contains(KeySource.ADDRESS)) {
      sources.remove(KeySource.USER);
    }
    return sources;
  }

  /** On WebFlux a tool gets its request through the Reactor context alone, and over stdio none. */
  private boolean seesRequest(Method tool) {
    return !beans
            .getBean(Environment.class)
            .getProperty("spring.ai.mcp.server.stdio", Boolean.class, false)
        && (!beans.getBean(CurrentExchange.class).usesReactorContext()
            || Calls.of(tool) instanceof ReactiveCalls);
  }

  private static String on(Method method, Class<?> type) {
    return "@RateLimited is on " + LimitedMethods.place(type, method) + ", which ";
  }

  private static boolean isAdvised(Object bean) {
    return bean instanceof Advised proxy
        && (Arrays.stream(proxy.getAdvisors()).anyMatch(RateLimitAdvisor.class::isInstance)
            || (AopProxyUtils.getSingletonTarget(bean) instanceof Advised inner
                && isAdvised(inner)));
  }

  private void requireSupported(Method method, Class<?> type, @Nullable Object bean) {
    String annotated = on(method, type);
    String obstacle = obstacle(method, type, bean);
    if (obstacle != null) {
      throw new SettingException(
          annotated + "a proxy cannot reach because it is " + obstacle,
          "Make it a public method that can be overridden, and declare it in an interface if the bean has a JDK proxy. Or inject WindowRegistry and acquire in code.");
    }
    if (KotlinFunctions.isSuspending(method) && !KotlinFunctions.COROUTINES_REACTOR_PRESENT) {
      throw new SettingException(
          annotated + "is a Kotlin suspend function, and Spring needs a library to advise one",
          "Add kotlinx-coroutines-reactor and kotlin-reflect.");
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
