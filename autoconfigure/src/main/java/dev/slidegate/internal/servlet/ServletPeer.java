package dev.slidegate.internal.servlet;

import dev.slidegate.internal.http.Peer;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ReflectionUtils;

/**
 * The peer by the container's own request. Spring's ForwardedHeaderFilter puts the leftmost entry,
 * which anyone can write, in the peer's place, and hides the headers.
 */
public final class ServletPeer implements Peer {
  private static final String TOMCAT_FACADE = "org.apache.catalina.connector.RequestFacade";

  private final HttpServletRequest request;
  private final String header;

  /**
   * This is no record, since Javadoc 17 crashes on a class in a record that an annotation names.
   */
  private ServletPeer(HttpServletRequest request, String header) {
    this.request = request;
    this.header = header;
  }

  static ServletPeer of(HttpServletRequest request, String header) {
    return request instanceof ServletRequestWrapper wrapper
            && wrapper.getRequest() instanceof HttpServletRequest inner
        ? of(inner, header)
        : new ServletPeer(request, header);
  }

  @Override
  public String address() {
    return Objects.requireNonNullElse(request.getRemoteAddr(), "");
  }

  /** Tomcat keeps the address that its valve replaced, behind the facade that filters get. */
  @Override
  public @Nullable String socketAddress() {
    Field behind = ReflectionUtils.findField(request.getClass(), "request");
    if (behind == null || !request.getClass().getName().equals(TOMCAT_FACADE)) {
      return null;
    }
    ReflectionUtils.makeAccessible(behind);
    Method peer =
        Objects.requireNonNull(ReflectionUtils.findMethod(behind.getType(), "getPeerAddr"));
    return (String) ReflectionUtils.invokeMethod(peer, ReflectionUtils.getField(behind, request));
  }

  /** What {@link #socketAddress} reaches by reflection. */
  public static final class Hints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
      hints
          .reflection()
          .registerTypeIfPresent(loader, TOMCAT_FACADE, type -> type.withField("request"))
          .registerTypeIfPresent(
              loader,
              "org.apache.catalina.connector.Request",
              type -> type.withMethod("getPeerAddr", List.of(), ExecutableMode.INVOKE));
    }
  }

  @Override
  public List<String> forwardingLines() {
    return Collections.list(request.getHeaders(header));
  }
}
