package dev.slidegate.internal.call;

import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** Turns the value of an expression into the text of a key or a tier. */
final class Texts {
  private static final ClassValue<Boolean> HAS_OWN_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ClassUtils.getMethod(type, "toString").getDeclaringClass() != Object.class;
        }
      };

  private Texts() {}

  static @Nullable String of(@Nullable Object wrapped) {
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
    if (!(value instanceof Number)
        && !value.getClass().isArray()
        && !HAS_OWN_TEXT.get(value.getClass())) {
      // Its text would be an identity hash: a fresh key, and so no limit, for every call.
      throw new IllegalStateException(
          value.getClass().getName() + " has no toString() of its own. Use one of its properties.");
    }
    return ObjectUtils.nullSafeToString(value);
  }
}
