package dev.slidegate.benchmarks.harness;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** Starts a Spring Boot application in which only the named library is at work. */
public final class Boot {
  /** The Bucket4j starter's cache, as its documentation sets it up for one instance. */
  public static final List<String> BUCKET4J_CACHE =
      List.of(
          "spring.cache.type=jcache",
          "spring.cache.jcache.provider=com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider",
          "spring.cache.cache-names=buckets");

  private static final Map<String, String> PACKAGES =
      Map.of(
          "slidegate",
          "dev.slidegate.",
          "bucket4j",
          "com.giffing.",
          "resilience4j",
          "io.github.resilience4j.");

  private Boot() {}

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @org.springframework.cache.annotation.EnableCaching
  static class Application {}

  public static ConfigurableApplicationContext start(
      String library, WebApplicationType type, List<String> properties, Class<?>... beans) {
    return builder(library, type, properties, beans).run();
  }

  public static SpringApplicationBuilder builder(
      String library, WebApplicationType type, List<String> properties, Class<?>... beans) {
    String others =
        org.springframework.boot.context.annotation.ImportCandidates.load(
                AutoConfiguration.class, null)
            .getCandidates()
            .stream()
            .filter(
                name ->
                    PACKAGES.entrySet().stream()
                        .anyMatch(
                            other ->
                                !other.getKey().equals(library)
                                    && name.startsWith(other.getValue())))
            .collect(Collectors.joining(","));
    return new SpringApplicationBuilder(beans)
        .sources(Application.class)
        .web(type)
        .properties(
            "spring.main.banner-mode=off",
            "spring.cache.type=none",
            "slidegate.data-directory=none",
            "spring.autoconfigure.exclude=" + others)
        .properties(properties.toArray(String[]::new));
  }
}
