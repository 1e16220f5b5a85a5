package dev.slidegate.replay.engine;

import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;

/** Reads and copies the records of properties, which have too many components to spell out. */
final class Records {
  private Records() {}

  static Map<String, @Nullable Object> components(Record record) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      values.put(
          component.getName(), ReflectionUtils.invokeMethod(component.getAccessor(), record));
    }
    return values;
  }

  /** A copy in which the components of these names have other values. */
  static <R extends Record> R with(Class<R> type, R record, Map<String, @Nullable Object> changes) {
    Map<String, @Nullable Object> values = components(record);
    changes.forEach(values::replace);
    return BeanUtils.instantiateClass(
        BeanUtils.getResolvableConstructor(type), values.values().toArray());
  }
}
