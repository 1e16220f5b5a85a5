package dev.slidegate;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LayersTest {
  /** The main classes of both modules. */
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .importUrls(
              Stream.of(RateLimited.class, SlidegateAutoConfiguration.class)
                  .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                  .toList());

  /** From the bottom up. Packages on one floor do not know each other. */
  private static final List<List<String>> FLOORS =
      List.of(
          List.of(""),
          List.of(".internal.time", ".internal.text", ".internal.budget"),
          List.of(".internal.limit", ".internal.disk"),
          List.of(".internal.window"),
          List.of(".internal.store"),
          List.of(".internal.table"),
          List.of(".internal.memory", ".internal.figures", ".internal.waiting"),
          List.of(".internal.fleet"),
          List.of(".internal.policy"),
          List.of(".internal.admission"),
          List.of(".internal.call", ".internal.redis", ".internal.jdbc"),
          List.of(".internal.expression"),
          List.of(".internal.key"),
          List.of(".internal.rule"),
          List.of(".internal.http"),
          List.of(
              ".internal.aop",
              ".internal.servlet",
              ".internal.reactive",
              ".internal.client",
              ".internal.messaging",
              ".internal.grpc",
              ".internal.graphql",
              ".internal.stomp",
              ".internal.openapi",
              ".internal.actuate"),
          List.of(".internal.config"),
          List.of(".autoconfigure"));

  private static final int JDK_ONLY_FLOORS = 10;

  @Test
  void importsPointDownOnly() {
    for (JavaClass type : PRODUCT) {
      int floor = floorOf(type);
      assertThat(floor).as("floor of %s", type.getName()).isNotNegative();
      assertThat(type.getDirectDependenciesFromSelf())
          .allMatch(
              dependency -> {
                JavaClass target = dependency.getTargetClass().getBaseComponentType();
                if (target.getPackageName().startsWith("dev.slidegate")) {
                  return floorOf(target) < floor || roomOf(target).equals(roomOf(type));
                }
                return floor >= JDK_ONLY_FLOORS
                    || target.isPrimitive()
                    || target.getName().matches("(java|javax\\.crypto|org\\.jspecify)\\..*");
              });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"admission", "waiting", "policy"})
  void noFilesOfTheMiddleFormACycle(String room) {
    Map<String, Set<String>> uses = new HashMap<>();
    for (JavaClass type : PRODUCT) {
      if (roomOf(type).equals(".internal." + room)) {
        type.getDirectDependenciesFromSelf().stream()
            .map(dependency -> fileOf(dependency.getTargetClass().getBaseComponentType()))
            .filter(file -> !file.equals(fileOf(type)))
            .forEach(uses.computeIfAbsent(fileOf(type), file -> new HashSet<>())::add);
      }
    }
    assertThat(uses).isNotEmpty();

    // Files that use none of the others are taken away, until only cycles are left.
    for (int round = uses.size(); round > 0; round--) {
      uses.values().removeIf(used -> Collections.disjoint(used, uses.keySet()));
    }
    assertThat(uses.keySet()).isEmpty();
  }

  /** Each sub-package is taken by itself. */
  @Test
  void noPackagesFormACycle() {
    assertThat(PRODUCT.containPackage("dev.slidegate.internal.window")).isTrue();
    slices().matching("dev.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void theSharedHttpLogicKnowsNoWebStack() {
    noClasses()
        .that()
        .resideInAPackage("..internal.http..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "jakarta.servlet..",
            "org.springframework.web.servlet..",
            "org.springframework.web.server..",
            "reactor..")
        .check(PRODUCT);
  }

  @Test
  void thePublicSurfaceIsWhatTheManualNames() {
    assertThat(
            PRODUCT.stream()
                .filter(
                    type ->
                        type.getModifiers().contains(JavaModifier.PUBLIC)
                            && !type.getName().contains(".internal."))
                .map(JavaClass::getSimpleName))
        .containsExactlyInAnyOrder(
            "RateLimited",
            "List",
            "WindowRegistry",
            "RateLimiter",
            "Decision",
            "Reason",
            "RateLimitExceededException",
            "TimeSource",
            "ManualTimeSource",
            "Permit",
            "Usage",
            "DailyUsage",
            "Rate",
            "ThresholdReachedEvent",
            "KeyBannedEvent",
            "SlidegateAutoConfiguration");
  }

  @Test
  void nothingStaticIsMutable() {
    fields().that().areStatic().should().beFinal().check(PRODUCT);
  }

  private static String fileOf(JavaClass type) {
    return type.getName().replaceFirst("\\$.*", "");
  }

  /** A package under a room's is part of that room. */
  private static String roomOf(JavaClass type) {
    return type.getPackageName().replaceFirst("^dev\\.slidegate((\\.internal)?\\.\\w+)?.*", "$1");
  }

  private static int floorOf(JavaClass type) {
    String room = roomOf(type);
    return IntStream.range(0, FLOORS.size())
        .filter(floor -> FLOORS.get(floor).contains(room))
        .findFirst()
        .orElse(-1);
  }
}
