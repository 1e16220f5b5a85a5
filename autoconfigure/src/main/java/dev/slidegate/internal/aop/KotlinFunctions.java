package dev.slidegate.internal.aop;

import java.lang.reflect.Method;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;

/** What the Kotlin compiler makes of a function. Kotlin's own libraries may be absent. */
final class KotlinFunctions {
  static final String FLOW = "kotlinx.coroutines.flow.Flow";

  /** With it, Spring hands advice a suspending call as a publisher. */
  static final boolean COROUTINES_REACTOR_PRESENT =
      ClassUtils.isPresent(
          "kotlinx.coroutines.reactor.MonoKt", KotlinFunctions.class.getClassLoader());

  private KotlinFunctions() {}

  static boolean isSuspending(Method method) {
    Class<?>[] parameters = method.getParameterTypes();
    return parameters.length > 0
        && parameters[parameters.length - 1].getName().equals("kotlin.coroutines.Continuation");
  }

  /** How many parameters stand in the source, without a {@code suspend} function's continuation. */
  static int writtenParameterCount(Method method) {
    return method.getParameterCount() - (isSuspending(method) ? 1 : 0);
  }

  /** The name in the source. The compiler adds a suffix for value classes and {@code internal}. */
  static String writtenName(Method method) {
    return KotlinDetector.isKotlinType(method.getDeclaringClass()) && !method.isSynthetic()
        ? method.getName().replaceFirst("[-$].*", "")
        : method.getName();
  }
}
