package dev.slidegate.internal.config;

import dev.slidegate.internal.aop.Annotations;
import dev.slidegate.internal.store.KeyUsage;
import java.security.Principal;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Tells an ahead-of-time build what Slidegate reaches by reflection: its properties, the methods
 * behind each proxy, and what expressions call on arguments, results, beans and the request.
 */
final class ReflectionHints implements BeanFactoryInitializationAotProcessor {
  private static final Pattern BEAN_REFERENCE = Pattern.compile("@'([^']+)'|@(\\w+)");
  private static final List<String> WEB_TYPES =
      List.of(
          "jakarta.servlet.http.HttpServletRequest",
          "jakarta.servlet.http.HttpServletResponse",
          "org.springframework.http.server.reactive.ServerHttpRequest",
          "org.springframework.http.server.reactive.ServerHttpResponse",
          "org.springframework.http.HttpRequest",
          "org.springframework.http.client.ClientHttpResponse",
          "org.springframework.http.HttpHeaders",
          "org.springframework.web.reactive.function.client.ClientRequest",
          "org.springframework.web.reactive.function.client.ClientResponse");

  @Override
  public BeanFactoryInitializationAotContribution processAheadOfTime(
      ConfigurableListableBeanFactory beans) {
    return (generation, code) -> register(generation.getRuntimeHints(), beans);
  }

  private static void register(RuntimeHints hints, ConfigurableListableBeanFactory beans) {
    BindableRuntimeHintsRegistrar.forTypes(SlidegateProperties.class).registerHints(hints);
    // PropertyName reads their record components.
    Arrays.stream(SlidegateProperties.class.getNestMembers())
        .forEach(type -> callable(hints, type));

    Set<Class<?>> values =
        new HashSet<>(List.of(String.class, Principal.class, KeyUsage.class, KeyUsage.Part.class));
    WEB_TYPES.stream()
        .filter(name -> ClassUtils.isPresent(name, beans.getBeanClassLoader()))
        .forEach(name -> values.add(ClassUtils.resolveClassName(name, beans.getBeanClassLoader())));
    StringBuilder expressions = new StringBuilder();
    Environment environment = beans.getBean(Environment.class);
    // The properties are not checked here: a placeholder may get its value only at run time.
    for (String text : PropertyReader.texts(environment)) {
      expressions.append(environment.resolvePlaceholders(text)).append(' ');
    }
    for (String name : beans.getBeanDefinitionNames()) {
      Class<?> type = beans.getType(name, false);
      if (type == null) {
        continue;
      }
      Class<?> beanClass = ClassUtils.getUserClass(type);
      Annotations.ofBean(beanClass)
          .forEach(
              (method, annotations) -> {
                callable(hints, beanClass);
                values.addAll(List.of(method.getParameterTypes()));
                values.add(method.getReturnType());
                annotations.forEach(
                    each ->
                        expressions.append(
                            environment.resolvePlaceholders(
                                String.join(
                                    " ",
                                    each.key(),
                                    each.shareBy(),
                                    each.cost(),
                                    each.finalCost(),
                                    each.condition(),
                                    ""))));
              });
    }
    BEAN_REFERENCE
        .matcher(expressions)
        .results()
        .map(reference -> reference.group(reference.group(1) != null ? 1 : 2))
        .filter(beans::containsBean)
        .map(name -> beans.getType(name, false))
        .filter(Objects::nonNull)
        .forEach(type -> values.add(ClassUtils.getUserClass(type)));
    values.forEach(type -> callable(hints, type));
    new BindingReflectionHintsRegistrar()
        .registerReflectionHints(hints.reflection(), values.toArray(Class<?>[]::new));
  }

  private static void callable(RuntimeHints hints, Class<?> type) {
    ReflectionUtils.doWithMethods(
        type,
        method -> hints.reflection().registerMethod(method, ExecutableMode.INVOKE),
        ReflectionUtils.USER_DECLARED_METHODS);
    if (type.isInterface()) {
      Arrays.stream(type.getInterfaces()).forEach(parent -> callable(hints, parent));
    }
  }
}
