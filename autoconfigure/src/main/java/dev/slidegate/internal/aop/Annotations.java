package dev.slidegate.internal.aop;

import dev.slidegate.RateLimited;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ReflectionUtils;

/** Finds the annotations that limit a method of a bean. */
public final class Annotations {
  private static final String REQUEST_MAPPING =
      "org.springframework.web.bind.annotation.RequestMapping";
  private static final String ASYNC = "org.springframework.scheduling.annotation.Async";
  private static final String CONTROLLER = "org.springframework.stereotype.Controller";

  static final String GRPC_SERVICE = "io.grpc.BindableService";

  private Annotations() {}

  /** A method's annotations, and the class or interface that they stand on, if they do. */
  record Found(List<RateLimited> annotations, @Nullable Class<?> onClass) {
    static final Found NONE = new Found(List.of(), null);
  }

  /** The nearest declaration that has any annotation wins whole: the method's, then a class's. */
  static Found find(Method method, Class<?> beanClass) {
    Method specific = AopUtils.getMostSpecificMethod(method, beanClass);
    for (Method candidate : List.of(specific, method)) {
      List<RateLimited> own = synthesize(nearest(search(candidate).stream(RateLimited.class)));
      if (!own.isEmpty()) {
        return new Found(own, null);
      }
    }
    List<MergedAnnotation<RateLimited>> onClass =
        nearest(
            search(beanClass).stream(RateLimited.class)
                .filter(found -> declares(found.getSource(), specific, beanClass)));
    List<RateLimited> inherited = synthesize(onClass);
    return inherited.isEmpty() || !isBusinessMethod(specific, beanClass, inherited)
        ? Found.NONE
        : new Found(inherited, (Class<?>) onClass.get(0).getSource());
  }

  /** The limited methods of a bean, in a stable order, each with its annotations. */
  public static Map<Method, List<RateLimited>> ofBean(Class<?> beanClass) {
    Map<Method, List<RateLimited>> limited = new TreeMap<>(Comparator.comparing(Method::toString));
    if (AnnotationUtils.isCandidateClass(beanClass, RateLimited.class)) {
      for (Class<?> type :
          Proxy.isProxyClass(beanClass) ? beanClass.getInterfaces() : new Class<?>[] {beanClass}) {
        for (Method method :
            ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
          List<RateLimited> annotations = find(method, beanClass).annotations();
          if (!annotations.isEmpty()) {
            limited.put(method, annotations);
          }
        }
      }
    }
    return limited;
  }

  public static boolean isLimited(Method method, Class<?> beanClass) {
    return !find(method, beanClass).annotations().isEmpty();
  }

  static boolean isHandler(Method method) {
    return search(method).isPresent(REQUEST_MAPPING);
  }

  static boolean isTransactional(Method method, Class<?> beanClass) {
    return Stream.of(search(AopUtils.getMostSpecificMethod(method, beanClass)), search(beanClass))
        .flatMap(MergedAnnotations::stream)
        .anyMatch(
            found ->
                found
                    .getType()
                    .getName()
                    .matches(
                        "(org\\.springframework|jakarta)\\.transaction\\.(annotation\\.)?Transactional"));
  }

  static boolean isOnClass(Class<?> beanClass) {
    return AnnotationUtils.isCandidateClass(beanClass, RateLimited.class)
        && search(beanClass).isPresent(RateLimited.class);
  }

  static boolean isAsync(Method method, Class<?> beanClass) {
    return search(method).isPresent(ASYNC) || search(beanClass).isPresent(ASYNC);
  }

  /** The path patterns of a handler and of its class, in one text. */
  static String mappedPaths(Method handler, Class<?> beanClass) {
    return Stream.of(search(beanClass), search(handler))
        .map(all -> all.get(REQUEST_MAPPING))
        .filter(MergedAnnotation::isPresent)
        .flatMap(mapping -> Arrays.stream(mapping.getStringArray("path")))
        .collect(Collectors.joining(" "));
  }

  /** The method, and then every declaration that it overrides. */
  static List<Method> declarations(Method specific, Class<?> beanClass) {
    Set<Method> found = new LinkedHashSet<>(List.of(specific));
    for (Class<?> type : supertypes(beanClass)) {
      for (Method other : type.getDeclaredMethods()) {
        if (other.getName().equals(specific.getName())
            && AopUtils.getMostSpecificMethod(other, beanClass).equals(specific)) {
          found.add(other);
        }
      }
    }
    return List.copyOf(found);
  }

  private static Set<Class<?>> supertypes(Class<?> type) {
    Set<Class<?>> all = new LinkedHashSet<>(List.of(type));
    if (type.getSuperclass() != null) {
      all.addAll(supertypes(type.getSuperclass()));
    }
    Arrays.stream(type.getInterfaces()).map(Annotations::supertypes).forEach(all::addAll);
    return all;
  }

  /** An annotation on an interface speaks only for that interface's methods. */
  private static boolean declares(@Nullable Object source, Method specific, Class<?> beanClass) {
    return !(source instanceof Class<?> type && type.isInterface())
        || declarations(specific, beanClass).stream()
            .anyMatch(method -> method.getDeclaringClass().isAssignableFrom(type));
  }

  /** Spring calls a bean's callbacks, binders and exception handlers through its proxy too. */
  private static boolean isBusinessMethod(
      Method method, Class<?> beanClass, List<RateLimited> annotations) {
    if (search(beanClass).isPresent(CONTROLLER)) {
      // Requests, messages and GraphQL fields each have a mapping annotation of their own.
      return search(method).stream()
          .anyMatch(
              found -> found.getType().getName().matches("org\\.springframework\\..*Mapping"));
    }
    int modifiers = method.getModifiers();
    boolean ownHelper =
        (modifiers & (Modifier.PRIVATE | Modifier.FINAL)) == 0
            && method.getDeclaringClass() == beanClass;
    return (Modifier.isPublic(modifiers) || ownHelper)
        && !Modifier.isStatic(modifiers)
        && annotations.stream()
            .noneMatch(
                annotation -> annotation.fallback().equals(KotlinFunctions.writtenName(method)))
        && declarations(method, beanClass).stream().noneMatch(Annotations::isCallback);
  }

  private static boolean isCallback(Method method) {
    Class<?> type = method.getDeclaringClass();
    return type == Object.class
        || type == AutoCloseable.class
        || type.getName().equals(GRPC_SERVICE)
        || type.getName().matches("org\\.springframework\\.(aop|beans|context|core)\\..*");
  }

  private static List<MergedAnnotation<RateLimited>> nearest(
      Stream<MergedAnnotation<RateLimited>> found) {
    return found
        .filter(MergedAnnotationPredicates.firstRunOf(MergedAnnotation::getAggregateIndex))
        .toList();
  }

  private static List<RateLimited> synthesize(List<MergedAnnotation<RateLimited>> found) {
    return found.stream().map(MergedAnnotation::synthesize).toList();
  }

  private static MergedAnnotations search(AnnotatedElement element) {
    return MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
  }
}
