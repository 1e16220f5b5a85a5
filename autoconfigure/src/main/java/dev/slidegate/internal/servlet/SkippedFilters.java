package dev.slidegate.internal.servlet;

import dev.slidegate.internal.http.CorsNames;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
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

  private final ListableBeanFactory beans;
  private final @Nullable Security security;
  private final SingletonSupplier<List<Mapped>> standalone =
      SingletonSupplier.of(this::findStandalone);

  /** No URL patterns means all requests. */
  private record Mapped(Filter filter, Collection<String> urlPatterns) {
    boolean covers(HttpServletRequest request) {
      String path =
          request.getServletPath() + Objects.requireNonNullElse(request.getPathInfo(), "");
      return urlPatterns.isEmpty()
          || urlPatterns.stream()
              .anyMatch(
                  pattern ->
                      PatternMatchUtils.simpleMatch(pattern, path) || pattern.equals(path + "/*"));
    }
  }

  SkippedFilters(ListableBeanFactory beans) {
    this.beans = beans;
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
          .filter(mapped -> mapped.covers(request))
          .forEach(mapped -> filters.add(mapped.filter));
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

  private List<Mapped> findStandalone() {
    List<Mapped> found = new ArrayList<>();
    Set<Filter> registered = new HashSet<>();
    for (String name : beans.getBeanNamesForType(FilterRegistrationBean.class, false, false)) {
      FilterRegistrationBean<?> registration = beans.getBean(name, FilterRegistrationBean.class);
      Filter filter = registration.getFilter();
      registered.add(filter);
      if (filter != null && registration.isEnabled() && CorsNames.isCors(name, filter)) {
        found.add(new Mapped(filter, registration.getUrlPatterns()));
      }
    }
    beans
        .getBeansOfType(Filter.class, false, false)
        .forEach(
            (name, filter) -> {
              if (!registered.contains(filter) && CorsNames.isCors(name, filter)) {
                found.add(new Mapped(filter, List.of()));
              }
            });
    return found;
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
