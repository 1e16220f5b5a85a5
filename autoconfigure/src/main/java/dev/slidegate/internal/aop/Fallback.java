package dev.slidegate.internal.aop;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/** The method that answers a refused call in its place. */
record Fallback(Method method, boolean takesRefusal) {

  /** Prefers the form that also takes the refusal. */
  static Fallback find(String name, Method limited, Class<?> beanClass) {
    List<Class<?>> parameters = List.of(limited.getParameterTypes());
    int written = KotlinFunctions.writtenParameterCount(limited);
    List<Class<?>> withRefusal = new ArrayList<>(parameters);
    withRefusal.add(written, RateLimitExceededException.class);
    Method informed = lookUp(beanClass, name, withRefusal);
    Method method = informed != null ? informed : lookUp(beanClass, name, parameters);
    if (method == null || method.equals(limited)) {
      String types =
          parameters.stream()
              .limit(written)
              .map(Class::getSimpleName)
              .collect(Collectors.joining(", "));
      List<String> others =
          Arrays.stream(beanClass.getDeclaredMethods())
              .map(KotlinFunctions::writtenName)
              .filter(other -> !other.equals(name))
              .toList();
      throw new SettingException(
          "is no other method of " + LimitedMethods.nameOf(beanClass) + " with the same parameters",
          Names.nearest(name, others).map(near -> "Did you mean " + near + "? ").orElse("")
              + "Declare %s%s(%s), which may add a RateLimitExceededException last."
                  .formatted(written < parameters.size() ? "suspend fun " : "", name, types));
    }
    ResolvableType expected = ResolvableType.forMethodReturnType(limited, beanClass);
    ResolvableType actual = ResolvableType.forMethodReturnType(method, beanClass);
    if (!expected.isAssignableFromResolvedPart(actual)) {
      throw new SettingException("returns " + actual, "Make it return " + expected + ".");
    }
    ReflectionUtils.makeAccessible(method);
    return new Fallback(method, informed != null);
  }

  private static @Nullable Method lookUp(
      Class<?> beanClass, String name, List<Class<?>> parameters) {
    Class<?>[] types = parameters.toArray(Class<?>[]::new);
    return Arrays.stream(ReflectionUtils.getAllDeclaredMethods(beanClass))
        .filter(method -> KotlinFunctions.writtenName(method).equals(name))
        .map(method -> ReflectionUtils.findMethod(beanClass, method.getName(), types))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseGet(() -> ReflectionUtils.findMethod(beanClass, name, types));
  }

  @Nullable Object invoke(MethodInvocation invocation, RateLimitExceededException refusal)
      throws Throwable {
    List<@Nullable Object> arguments = new ArrayList<>(Arrays.asList(invocation.getArguments()));
    if (takesRefusal) {
      arguments.add(KotlinFunctions.writtenParameterCount(method) - 1, refusal);
    }
    return AopUtils.invokeJoinpointUsingReflection(
        invocation.getThis(), method, arguments.toArray());
  }
}
