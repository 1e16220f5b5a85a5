package dev.slidegate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.config.SlidegateProperties;
import jakarta.servlet.ServletRequest;
import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import org.junit.jupiter.api.Test;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.predicate.ReflectionHintsPredicates;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.javapoet.ClassName;

class AheadOfTimeTest {
  record Tenant(String id) {}

  record Order(Tenant tenant) {}

  static class Plans {
    public String of(String key) {
      return key;
    }
  }

  static class Unnamed {
    public void call() {}
  }

  static class Orders {
    @RateLimited(value = "orders", key = "#order.tenant.id.trim()", fallback = "later")
    void place(Order order) {}

    void later(Order order) {}
  }

  @Test
  void hintsCoverPropertiesProxiesFallbacksAndExpressions() {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    org.springframework.boot.test.util.TestPropertyValues.of(
            "slidegate.policies.orders.limit=${set.only.at.run.time}",
            "slidegate.policies.orders.tier=@plans.of(#key)",
            "slidegate.policies.orders.tiers.pro=2/s")
        .applyTo(context);
    context.register(SlidegateAutoConfiguration.class, Orders.class, Unnamed.class);
    context.registerBean("plans", Plans.class);
    context.setClassLoader(new WithoutPartialLibraries());
    var generation =
        new DefaultGenerationContext(
            new NameGenerator(ClassName.get(getClass())), new InMemoryGeneratedFiles());

    new ApplicationContextAotGenerator().processAheadOfTime(context, generation);

    ReflectionHintsPredicates reflection = RuntimeHintsPredicates.reflection();
    assertThat(generation.getRuntimeHints())
        .matches(reflection.onMethodInvocation(Plans.class, "of"))
        .matches(reflection.onMethodInvocation(Orders.class, "later"))
        .matches(reflection.onMethodInvocation(Tenant.class, "id"))
        .matches(reflection.onMethodInvocation(String.class, "trim"))
        .matches(reflection.onMethodInvocation(ServletRequest.class, "getParameter"))
        .matches(reflection.onMethodInvocation(SlidegateProperties.Policy.class, "maxWait"))
        .matches(reflection.onMethodInvocation(Unnamed.class, "call").negate());
    assertThat(generation.getRuntimeHints().reflection().typeHints())
        .anyMatch(hint -> hint.getType().getName().contains("Orders$$SpringCGLIB"));
  }

  /** These are here to compile against, without what their own processors load. */
  private static final class WithoutPartialLibraries extends ClassLoader {
    WithoutPartialLibraries() {
      super(AheadOfTimeTest.class.getClassLoader());
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      return Collections.enumeration(
          Collections.list(super.getResources(name)).stream()
              .filter(
                  url ->
                      !url.getPath()
                          .matches(
                              ".*/(springdoc|spring-grpc|spring-cloud-gateway|spring-ai)[^/]*\\.jar!.*"))
              .toList());
    }
  }
}
