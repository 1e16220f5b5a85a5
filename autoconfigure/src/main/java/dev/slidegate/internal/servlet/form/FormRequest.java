package dev.slidegate.internal.servlet.form;

import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/*
 * A container that is asked for a form's field consumes the body, and a handler that checks a
 * signature over it then finds nothing. This wrapper passes everything through until a key needs a
 * field. Then it reads the body itself, and serves the very same bytes. The fields go beneath every
 * wrapper, where the container's would be, so that a filter which cleans parameters cleans them too.
 */
final class FormRequest extends HttpServletRequestWrapper {
  private final int maxBytes;
  private final int maxFields;

  /** Whether the body is past keeping: it was kept already, or the application has asked for it. */
  private boolean touched;

  private @Nullable Replay body;

  /** Null if the body was kept, but is no form that the server would have parsed. */
  private @Nullable Map<String, String[]> fields = Map.of();

  private @Nullable BufferedReader reader;

  FormRequest(HttpServletRequest request, int maxBytes, int maxFields) {
    super(request);
    this.maxBytes = maxBytes;
    this.maxFields = maxFields;
  }

  /** A form that declares itself too large is left to the container, which refuses it unread. */
  void keepBody() {
    if (touched || getContentLengthLong() > maxBytes) {
      return;
    }
    touched = true;
    try {
      Charset charset = charset();
      ServletInputStream source = super.getInputStream();
      fields = null;
      serveFields();
      byte[] bytes = source.readNBytes(maxBytes + 1);
      body = new Replay(bytes, source);
      if (bytes.length <= maxBytes) {
        fields = FieldsRequest.parse(new String(bytes, charset), charset, maxFields);
      }
    } catch (IOException | IllegalArgumentException | IllegalStateException unreadable) {
      // The client left, the charset is unknown, or an earlier filter took the reader.
    }
  }

  private Charset charset() {
    String name = getCharacterEncoding();
    return name == null ? StandardCharsets.ISO_8859_1 : Charset.forName(name);
  }

  private void serveFields() {
    ServletRequestWrapper innermost = this;
    while (innermost.getRequest() instanceof ServletRequestWrapper inner) {
      innermost = inner;
    }
    HttpServletRequest container = (HttpServletRequest) innermost.getRequest();
    innermost.setRequest(new FieldsRequest(container, () -> parametersWith(container)));
  }

  /** The container's come first, and may change with a forward. */
  private Map<String, String[]> parametersWith(HttpServletRequest container) {
    if (fields == null) {
      throw new ResponseStatusException(
          HttpStatus.valueOf(body == null ? 400 : 413), "The form could not be read");
    }
    Map<String, String[]> known = container.getParameterMap();
    if (fields.isEmpty()) {
      return known;
    }
    Map<String, String[]> all = new LinkedHashMap<>(known);
    fields.forEach((name, values) -> all.merge(name, values, FormRequest::join));
    return Collections.unmodifiableMap(all);
  }

  /** A request that serves its own body twice, as a mock does, knows the form's values already. */
  private static String[] join(String[] known, String[] form) {
    int start = known.length - form.length;
    return start >= 0 && Arrays.equals(known, start, known.length, form, 0, form.length)
        ? known
        : Stream.of(known, form).flatMap(Arrays::stream).toArray(String[]::new);
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    touched = true;
    return body != null ? body : super.getInputStream();
  }

  @Override
  public BufferedReader getReader() throws IOException {
    touched = true;
    if (body != null && reader == null) {
      reader = new BufferedReader(new InputStreamReader(body, charset()));
    }
    return reader != null ? reader : super.getReader();
  }
}
