package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import dev.slidegate.internal.policy.MostRefused;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.javapoet.ClassName;

/** The hints that Spring's ahead-of-time processing collects from the auto-configuration. */
class EndpointHintsTest {
  private static RuntimeHints hints;

  /** These are only compiled against, and their own hints need dependencies that are left out. */
  private static final class WithoutPartialLibraries extends ClassLoader {
    WithoutPartialLibraries() {
      super(EndpointHintsTest.class.getClassLoader());
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      return Collections.enumeration(
          Collections.list(super.getResources(name)).stream()
              .filter(url -> !url.getPath().matches(".*(springdoc|spring-grpc).*"))
              .toList());
    }
  }

  @BeforeAll
  static void processAheadOfTime() {
    var generation =
        new DefaultGenerationContext(
            new NameGenerator(ClassName.get(EndpointHintsTest.class)),
            new InMemoryGeneratedFiles());
    try (var context = new AnnotationConfigApplicationContext()) {
      TestPropertyValues.of("management.endpoints.web.exposure.include=slidegate").applyTo(context);
      context.setClassLoader(new WithoutPartialLibraries());
      context.register(SlidegateAutoConfiguration.class);
      new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
    }
    hints = generation.getRuntimeHints();
  }

  @Test
  void everyOperationCanBeCalled() {
    assertThat(SlidegateEndpoint.class.getDeclaredMethods())
        .filteredOn(method -> method.getAnnotations().length > 0)
        .hasSize(7)
        .allMatch(
            method -> RuntimeHintsPredicates.reflection().onMethodInvocation(method).test(hints));
  }

  @Test
  void everyFileOfTheDashboardIsKept() throws IOException {
    Resource[] files =
        new PathMatchingResourcePatternResolver()
            .getResources("classpath:" + Dashboard.FOLDER + "*");

    assertThat(files)
        .isNotEmpty()
        .allMatch(
            file ->
                RuntimeHintsPredicates.resource()
                    .forResource(Dashboard.FOLDER + file.getFilename())
                    .test(hints));
  }

  @Test
  void everyRecordInTheJsonCanBeRead() {
    List<Method> accessors =
        Stream.of(
                PolicyReport.class.getNestMembers(),
                KeyListing.class.getNestMembers(),
                KeyReading.class.getDeclaredClasses(),
                SlidegateEndpoint.class.getDeclaredClasses(),
                FleetReport.class.getNestMembers(),
                HistoryReport.class.getNestMembers(),
                Reports.class.getDeclaredClasses(),
                new Class<?>[] {
                  MostRefused.Key.class,
                  AuditEntry.class,
                  PolicyBrief.class,
                  KeyAccounts.TopUp.class
                })
            .flatMap(Stream::of)
            .filter(Class::isRecord)
            .flatMap(type -> Stream.of(type.getRecordComponents()))
            .map(RecordComponent::getAccessor)
            .toList();

    assertThat(accessors)
        .isNotEmpty()
        .allMatch(
            accessor ->
                RuntimeHintsPredicates.reflection().onMethodInvocation(accessor).test(hints));
  }
}
