package dev.slidegate.internal.expression;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** Turns the value of an expression into the text of a key or a tier. */
public final class Texts {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_PARTS = 64;
  private static final ClassValue<Boolean> HAS_OWN_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ClassUtils.getMethod(type, "toString").getDeclaringClass() != Object.class;
        }
      };

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          ReflectionUtils.doWithFields(
              type,
              fields::add,
              field ->
                  !Modifier.isStatic(field.getModifiers())
                      && !field.getType().isPrimitive()
                      && field.trySetAccessible());
          return fields;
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
    String text = ObjectUtils.nullSafeToString(value);
    if (text.indexOf('@') >= 0) {
      requireNoIdentityIn(text, value, Collections.newSetFromMap(new IdentityHashMap<>()));
    }
    return text;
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
      throw withoutText(value);
    }
    if (value.getClass().isArray() && depth > 0) {
      throw new IllegalStateException(
          "An array inside a key has no toString() of its own. Use a list.");
    }
    for (Object element : elements(value)) {
      requireOwnText(element, depth + 1);
    }
  }

  /**
   * A record, or a class whose toString() is generated, prints its fields in turn. A field counts
   * only if the text shows its very identity, so neither a hidden field nor a client's text is an
   * error.
   */
  private static void requireNoIdentityIn(String text, @Nullable Object part, Set<Object> seen) {
    if (part == null || part instanceof String || seen.size() >= MAX_PARTS || !seen.add(part)) {
      return;
    }
    if (!HAS_OWN_TEXT.get(part.getClass()) && text.contains(part.toString())) {
      throw withoutText(part);
    }
    if (part.getClass().getClassLoader() == null
        || part instanceof Object[]) { // Others may load lazily.
      elements(part).forEach(element -> requireNoIdentityIn(text, element, seen));
    }
    FIELDS
        .get(part.getClass())
        .forEach(field -> requireNoIdentityIn(text, ReflectionUtils.getField(field, part), seen));
  }

  private static IllegalStateException withoutText(Object value) {
    return new IllegalStateException(
        value.getClass().getTypeName()
            + " has no toString() of its own. Use one of its properties.");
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
    if (value instanceof AtomicReference<?> reference) {
      return Collections.singleton(reference.get());
    }
    if (value instanceof Optional<?> optional) {
      return optional.stream().toList();
    }
    return value instanceof Collection<?> collection ? collection : List.of();
  }
}
