package dev.slidegate.internal.servlet.form;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.nio.charset.StandardCharsets;
import java.util.Enumeration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.springframework.web.util.WebUtils;

/** A request as keys and expressions see it: reading a parameter leaves the body to the handler. */
public final class BodySparingRequest extends HttpServletRequestWrapper {
  private final @Nullable FormRequest form;

  private BodySparingRequest(HttpServletRequest request, @Nullable FormRequest form) {
    super(request);
    this.form = form;
  }

  /**
   * Wraps a request whose body holds parameters.
   *
   * @param spareUploads whether an upload stays unread, so that only its query has parameters
   */
  public static HttpServletRequest of(HttpServletRequest request, boolean spareUploads) {
    if (spareUploads && StringUtils.startsWithIgnoreCase(request.getContentType(), "multipart/")) {
      return new BodySparingRequest(request, null);
    }
    FormRequest form = WebUtils.getNativeRequest(request, FormRequest.class);
    return form == null ? request : new BodySparingRequest(request, form);
  }

  @Override
  public @Nullable String getParameter(String name) {
    return this.<@Nullable String>read(request -> request.getParameter(name));
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    return this.<String @Nullable []>read(request -> request.getParameterValues(name));
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return read(ServletRequest::getParameterNames);
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    return read(ServletRequest::getParameterMap);
  }

  private <T extends @Nullable Object> T read(Function<ServletRequest, T> getter) {
    if (form != null) {
      form.keepBody();
      try {
        return getter.apply(getRequest());
      } catch (RuntimeException unreadable) {
        // The application learns of it when it reads the form, and answers in its own way.
      }
    }
    String query = Objects.requireNonNullElse(getQueryString(), "");
    return getter.apply(
        new FieldsRequest(
            this,
            () ->
                Objects.requireNonNull(
                    FieldsRequest.parse(query, StandardCharsets.UTF_8, Integer.MAX_VALUE))));
  }
}
