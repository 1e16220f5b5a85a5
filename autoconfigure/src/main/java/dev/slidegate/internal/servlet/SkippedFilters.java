package dev.slidegate.internal.servlet;

import dev.slidegate.internal.http.CorsNames;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.boot.web.servlet.ServletContextInitializerBeans;
import org.springframework.http.HttpHeaders;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.header.HeaderWriterFilter;
import org.springframework.util.ClassUtils;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Gives a refusal the headers of the filters that its request never reached: the application's CORS
 * filters, and Spring Security's header writers.
 */
final class SkippedFilters {

  private static final Log LOG = LogFactory.getLog(SkippedFilters.class);

  private static final boolean SECURITY_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.security.web.SecurityFilterChain",
          SkippedFilters.class.getClassLoader());

  private final @Nullable Security security;
  private final SingletonSupplier<List<FilterRegistrationBean<?>>> standalone;

  SkippedFilters(ListableBeanFactory beans) {
    this.standalone = SingletonSupplier.of(() -> corsFilters(beans));
    this.security = SECURITY_PRESENT ? new Security(beans) : null;
  }

  void applyCors(HttpServletRequest request, HttpServletResponse response) {
    try {
      List<Filter> filters = new ArrayList<>();
      if (security != null) {
        security.filters(request).stream()
            .filter(filter -> CorsNames.isCors("", filter))
            .forEach(filters::add);
      }
      standalone.obtain().stream()
          .filter(each -> covers(each.getUrlPatterns(), request))
          .forEach(each -> filters.add(each.getFilter()));
      for (Filter filter : filters) {
        if (!response.containsHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN)) {
          filter.doFilter(request, response, (unusedRequest, unusedResponse) -> {});
        }
      }
    } catch (IOException | ServletException | RuntimeException e) {
      LOG.debug("A refusal goes without its CORS headers", e);
    }
  }

  void applySecurityHeaders(HttpServletRequest request, HttpServletResponse response) {
    try {
      if (security != null) {
        security.writeHeaders(request, response);
      }
    } catch (IOException | ServletException | RuntimeException e) {
      LOG.debug("A refusal goes without Spring Security's headers", e);
    }
  }

  /** Boot's own reading of the filter beans and their registrations. */
  private static List<FilterRegistrationBean<?>> corsFilters(ListableBeanFactory beans) {
    List<FilterRegistrationBean<?>> found = new ArrayList<>();
    for (ServletContextInitializer initializer : new ServletContextInitializerBeans(beans)) {
      if (initializer instanceof FilterRegistrationBean<?> each
          && each.isEnabled()
          && each.getFilter() != null
          && CorsNames.isCors(each.getFilterName(), each.getFilter())) {
        found.add(each);
      }
    }
    return found;
  }

  /** No URL patterns means all requests. */
  private static boolean covers(Collection<String> patterns, HttpServletRequest request) {
    String path = request.getServletPath() + Objects.requireNonNullElse(request.getPathInfo(), "");
    return patterns.isEmpty()
        || patterns.stream()
            .anyMatch(
                pattern ->
                    PatternMatchUtils.simpleMatch(pattern, path) || pattern.equals(path + "/*"));
  }

  /** Loaded only if Spring Security is there. */
  private static final class Security {
    private final SingletonSupplier<List<SecurityFilterChain>> chains;

    Security(ListableBeanFactory beans) {
      this.chains =
          SingletonSupplier.of(
              () -> beans.getBeanProvider(SecurityFilterChain.class).orderedStream().toList());
    }

    List<Filter> filters(HttpServletRequest request) {
      return chains.obtain().stream()
          .filter(chain -> chain.matches(request))
          .findFirst()
          .map(SecurityFilterChain::getFilters)
          .orElse(List.of());
    }

    /** The filter does nothing for a request that is inside it already. */
    void writeHeaders(HttpServletRequest request, HttpServletResponse response)
        throws IOException, ServletException {
      for (Filter filter : filters(request)) {
        if (filter instanceof HeaderWriterFilter) {
          filter.doFilter(request, response, (unusedRequest, unusedResponse) -> {});
        }
      }
    }
  }
}
