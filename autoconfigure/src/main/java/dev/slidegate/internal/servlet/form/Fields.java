package dev.slidegate.internal.servlet.form;

import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;

/** The fields of a query or a form. */
final class Fields {
  private Fields() {}

  /** Null if there are too many. A field that is badly encoded is left out. */
  static @Nullable Map<String, String[]> parse(String text, Charset charset, int max) {
    StringTokenizer pairs = new StringTokenizer(text, "&");
    if (pairs.countTokens() > max) {
      return null;
    }
    MultiValueMap<String, String> fields = new LinkedMultiValueMap<>();
    while (pairs.hasMoreTokens()) {
      String[] pair = pairs.nextToken().split("=", 2);
      try {
        fields.add(
            URLDecoder.decode(pair[0], charset),
            pair.length == 1 ? "" : URLDecoder.decode(pair[1], charset));
      } catch (IllegalArgumentException badlyEncoded) {
        // The other fields still count.
      }
    }
    Map<String, String[]> arrays = new LinkedHashMap<>();
    fields.forEach((name, values) -> arrays.put(name, values.toArray(String[]::new)));
    return arrays;
  }
}
