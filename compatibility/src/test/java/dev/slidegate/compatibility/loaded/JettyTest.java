package dev.slidegate.compatibility.loaded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import dev.slidegate.compatibility.LocalRedis;
import dev.slidegate.compatibility.Shop;
import dev.slidegate.compatibility.WebLaws;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Mono;

/** Jetty, with every optional library present. */
class JettyTest extends WebLaws {

  @RestController
  static class Books {
    @GetMapping("/api/books")
    @CrossOrigin("https://app.example")
    void books() {}

    @GetMapping("/annotated")
    @RateLimited(limit = "1/1m", key = "ip")
    Mono<String> annotated() {
      return Mono.just("ok");
    }

    @Bean
    static SecurityFilterChain open(HttpSecurity http) throws Exception {
      return http.build();
    }
  }

  @RestControllerAdvice
  static class Errors {
    @ExceptionHandler
    ResponseEntity<String> refused(RateLimitExceededException refusal) {
      return ResponseEntity.status(420).header("Retry-After", "7").body("own");
    }
  }

  @Aspect
  static class Audit {
    final List<String> threads = new CopyOnWriteArrayList<>();

    @Before("execution(* *..Books.annotated())")
    void note(JoinPoint call) {
      threads.add(Thread.currentThread().getName());
    }
  }

  @Override
  protected List<Class<?>> beans() {
    return List.of(Books.class);
  }

  @Test
  void theApplicationsHandlerShapesTheRefusal() {
    try (ConfigurableApplicationContext app =
        Shop.start(List.of(Books.class, Errors.class), POLICY)) {
      Shop.get(app, "/api/books");
      HttpResponse<String> refused = Shop.get(app, "/api/books");

      assertThat(refused.statusCode()).isEqualTo(420);
      assertThat(refused.headers().allValues("Retry-After")).containsExactly("7");
    }
  }

  @Test
  void forwardingByTheServerStopsTheStart() {
    assertThatThrownBy(
            () ->
                Shop.start(
                    beans(),
                    StringUtils.addStringToArray(POLICY, "server.forward-headers-strategy=native")))
        .hasStackTraceContaining("jetty")
        .hasStackTraceContaining("to framework");
  }

  @Test
  void twoApplicationsShareALimitOnRedisAndAspectsFollowTheCall() throws IOException {
    try (LocalRedis redis = new LocalRedis()) {
      String[] shared = {
        "slidegate.store=redis",
        "slidegate.redis.timeout=10s",
        "spring.application.name=shop",
        "spring.data.redis.host=127.0.0.1",
        "spring.data.redis.port=" + redis.port()
      };
      try (ConfigurableApplicationContext first =
              Shop.start(List.of(Books.class, Audit.class), shared);
          ConfigurableApplicationContext second = Shop.start(beans(), shared)) {
        assertThat(Stream.of(first, second).map(app -> Shop.get(app, "/annotated").statusCode()))
            .containsExactly(200, 429);
        assertThat(first.getBean(Audit.class).threads).hasSize(1);
      }
    }
  }

  @Test
  void everyMemberThatTheJarUsesExistsOnThisBootLine() {
    var accesses =
        new ClassFileImporter()
                .importUrl(RateLimited.class.getProtectionDomain().getCodeSource().getLocation())
                .stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(
                    access ->
                        !access.getTargetOwner().isArray()
                            && !access.getTargetOwner().getName().startsWith("java."))
                // API versions came with Spring Framework 7, and only it loads these.
                .filter(access -> !access.getOriginOwner().getSimpleName().endsWith("ApiVersions"))
                // Tomcat and Gateway cannot stand beside Jetty and Spring MVC. Their own
                // applications use these.
                .filter(access -> !access.getOriginOwner().getName().contains(".TomcatWebSocket"))
                .filter(
                    access ->
                        !access
                            .getTargetOwner()
                            .getName()
                            .matches(".*\\.(cloud\\.gateway\\..*|TomcatWebSocket)"))
                .toList();

    assertThat(accesses).hasSizeGreaterThan(1000);
    assertThat(accesses)
        .filteredOn(access -> access.getTarget().resolveMember().isEmpty())
        .extracting(access -> access.getTarget().getFullName())
        .isEmpty();
  }
}
