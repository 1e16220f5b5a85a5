package dev.slidegate.internal.expression;

import java.security.Principal;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** Turns the value of an expression into the text of a key or a tier. */
public final class Texts {
  private static final int MAX_DEPTH = 8;
  private static final ClassValue<Boolean> HAS_OWN_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ClassUtils.getMethod(type, "toString").getDeclaringClass() != Object.class;
        }
      };

  private Texts() {}

  public static @Nullable String of(@Nullable Object wrapped) {
    Object value = ObjectUtils.unwrapOptional(wrapped);
    if (value == null) {
      return null;
    }
    if (value instanceof Principal principal) {
      return principal.getName();
    }
    if (value instanceof Enum<?> constant) {
      return constant.name();
    }
    requireOwnText(value, 0);
    return ObjectUtils.nullSafeToString(value);
  }

  /** An identity hash in the text would be a fresh key, and so no limit, for every call. */
  private static void requireOwnText(@Nullable Object value, int depth) {
    if (value == null || value instanceof Number || value instanceof String) {
      return;
    }
    if (depth > MAX_DEPTH) {
      throw new IllegalStateException("The value is nested too deeply to be a key.");
    }
    if (!value.getClass().isArray() && !HAS_OWN_TEXT.get(value.getClass())) {
      throw new IllegalStateException(
          value.getClass().getName() + " has no toString() of its own. Use one of its properties.");
    }
    if (value.getClass().isArray() && depth > 0) {
      throw new IllegalStateException(
          "An array inside a key has no toString() of its own. Use a list.");
    }
    for (Object element : elements(value)) {
      requireOwnText(element, depth + 1);
    }
  }

  /** What a container of the JDK puts into its text. */
  private static Collection<?> elements(Object value) {
    if (value instanceof Object[] array) {
      return Arrays.asList(array);
    }
    if (value instanceof Map<?, ?> map) {
      return Stream.concat(map.keySet().stream(), map.values().stream()).toList();
    }
    if (value instanceof Map.Entry<?, ?> entry) {
      return Arrays.asList(entry.getKey(), entry.getValue());
    }
    if (value instanceof Optional<?> optional) {
      return optional.stream().toList();
    }
    return value instanceof Collection<?> collection ? collection : List.of();
  }
}
