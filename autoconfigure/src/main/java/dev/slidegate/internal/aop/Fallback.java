package dev.slidegate.internal.aop;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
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
    Class<?>[] parameters = limited.getParameterTypes();
    Class<?>[] withRefusal = Arrays.copyOf(parameters, parameters.length + 1);
    withRefusal[parameters.length] = RateLimitExceededException.class;
    Method informed = ReflectionUtils.findMethod(beanClass, name, withRefusal);
    Method method =
        informed != null ? informed : ReflectionUtils.findMethod(beanClass, name, parameters);
    if (method == null || method.equals(limited)) {
      String types =
          Arrays.stream(parameters).map(Class::getSimpleName).collect(Collectors.joining(", "));
      List<String> others =
          Arrays.stream(beanClass.getDeclaredMethods())
              .map(Method::getName)
              .filter(other -> !other.equals(name))
              .toList();
      throw new SettingException(
          "is no other method of " + LimitedMethods.nameOf(beanClass) + " with the same parameters",
          Names.nearest(name, others).map(near -> "Did you mean " + near + "? ").orElse("")
              + "Declare %s(%s), which may add a RateLimitExceededException last."
                  .formatted(name, types));
    }
    ResolvableType expected = ResolvableType.forMethodReturnType(limited, beanClass);
    ResolvableType actual = ResolvableType.forMethodReturnType(method, beanClass);
    if (!expected.isAssignableFromResolvedPart(actual)) {
      throw new SettingException("returns " + actual, "Make it return " + expected + ".");
    }
    ReflectionUtils.makeAccessible(method);
    return new Fallback(method, informed != null);
  }

  @Nullable Object invoke(MethodInvocation invocation, RateLimitExceededException refusal)
      throws Throwable {
    @Nullable Object[] arguments = invocation.getArguments();
    if (takesRefusal) {
      arguments = Arrays.copyOf(arguments, arguments.length + 1);
      arguments[arguments.length - 1] = refusal;
    }
    return AopUtils.invokeJoinpointUsingReflection(invocation.getThis(), method, arguments);
  }
}
