package dev.slidegate.internal.servlet.form;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;

/** A request with other parameters than its own. */
final class FieldsRequest extends HttpServletRequestWrapper {
  private final Supplier<Map<String, String[]>> parameters;

  FieldsRequest(HttpServletRequest request, Supplier<Map<String, String[]>> parameters) {
    super(request);
    this.parameters = parameters;
  }

  /**
   * Reads a query or a form. Null if it has too many fields. One that is badly encoded is left out.
   */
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

  @Override
  public Map<String, String[]> getParameterMap() {
    return parameters.get();
  }

  @Override
  public @Nullable String getParameter(String name) {
    String[] values = getParameterValues(name);
    return values == null || values.length == 0 ? null : values[0];
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    return getParameterMap().get(name);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return Collections.enumeration(getParameterMap().keySet());
  }
}
