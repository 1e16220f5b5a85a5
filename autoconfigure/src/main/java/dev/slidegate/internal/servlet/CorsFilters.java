package dev.slidegate.internal.servlet;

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
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.util.ClassUtils;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Runs the application's CORS filters for a request that is refused before it reaches them: beans,
 * registrations, and those in Spring Security's chain. A filter counts as one if it has the word
 * "cors" in the name of its class or its bean.
 */
final class CorsFilters {
  static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";

  private static final Log LOG = LogFactory.getLog(CorsFilters.class);
  private static final Pattern CORS = Pattern.compile("^cors|Cors|CORS");
  private static final boolean SECURITY_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.security.web.SecurityFilterChain",
          CorsFilters.class.getClassLoader());

  private final ListableBeanFactory beans;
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

  CorsFilters(ListableBeanFactory beans) {
    this.beans = beans;
  }

  void apply(HttpServletRequest request, HttpServletResponse response) {
    try {
      List<Filter> filters = new ArrayList<>();
      if (SECURITY_PRESENT) {
        filters.addAll(Security.corsFilters(beans, request));
      }
      standalone.obtain().stream()
          .filter(mapped -> mapped.covers(request))
          .forEach(mapped -> filters.add(mapped.filter));
      for (Filter filter : filters) {
        if (!response.containsHeader(ALLOW_ORIGIN)) {
          filter.doFilter(request, response, (unusedRequest, unusedResponse) -> {});
        }
      }
    } catch (IOException | ServletException | RuntimeException e) {
      LOG.debug("A refusal goes without its CORS headers", e);
    }
  }

  private List<Mapped> findStandalone() {
    List<Mapped> found = new ArrayList<>();
    Set<Filter> registered = new HashSet<>();
    for (String name : beans.getBeanNamesForType(FilterRegistrationBean.class, false, false)) {
      FilterRegistrationBean<?> registration = beans.getBean(name, FilterRegistrationBean.class);
      Filter filter = registration.getFilter();
      registered.add(filter);
      if (filter != null && registration.isEnabled() && isCors(name, filter)) {
        found.add(new Mapped(filter, registration.getUrlPatterns()));
      }
    }
    beans
        .getBeansOfType(Filter.class, false, false)
        .forEach(
            (name, filter) -> {
              if (!registered.contains(filter) && isCors(name, filter)) {
                found.add(new Mapped(filter, List.of()));
              }
            });
    return found;
  }

  private static boolean isCors(String beanName, Filter filter) {
    return CORS.matcher(beanName).find() || CORS.matcher(filter.getClass().getSimpleName()).find();
  }

  /** Loaded only if Spring Security is there. */
  private static final class Security {
    static List<Filter> corsFilters(ListableBeanFactory beans, HttpServletRequest request) {
      return beans
          .getBeanProvider(SecurityFilterChain.class)
          .orderedStream()
          .filter(chain -> chain.matches(request))
          .limit(1)
          .flatMap(chain -> chain.getFilters().stream())
          .filter(filter -> isCors("", filter))
          .toList();
    }
  }
}
