package dev.slidegate;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayersTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.slidegate");

  /** From the bottom up. Packages on one floor do not know each other. */
  private static final List<List<String>> FLOORS =
      List.of(
          List.of(""),
          List.of(".internal.time", ".internal.text"),
          List.of(".internal.window"),
          List.of(".internal.memory"),
          List.of(".internal.registry"),
          List.of(".internal.call"),
          List.of(".internal.aop", ".internal.servlet", ".internal.actuate", ".internal.redis"),
          List.of(".autoconfigure"));

  private static final int JDK_ONLY_FLOORS = 5;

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
                  return floorOf(target) < floor
                      || target.getPackageName().equals(type.getPackageName());
                }
                return floor >= JDK_ONLY_FLOORS
                    || target.isPrimitive()
                    || target.getName().matches("(java|org\\.jspecify)\\..*");
              });
    }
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
            "SlidegateAutoConfiguration");
  }

  @Test
  void nothingStaticIsMutable() {
    fields().that().areStatic().should().beFinal().check(PRODUCT);
  }

  private static int floorOf(JavaClass type) {
    String room = type.getPackageName().substring("dev.slidegate".length());
    return IntStream.range(0, FLOORS.size())
        .filter(floor -> FLOORS.get(floor).contains(room))
        .findFirst()
        .orElse(-1);
  }
}
