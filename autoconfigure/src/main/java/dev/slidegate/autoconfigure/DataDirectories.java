package dev.slidegate.autoconfigure;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.disk.DataDirectory;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.time.Clocks;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.core.env.Environment;

/** Chooses the application's data directory. */
final class DataDirectories {
  private DataDirectories() {}

  /** Takes null for an application that has no {@link TimeSource} of its own. */
  static DataDirectory open(
      Settings settings, @Nullable TimeSource ownTime, Environment environment) {
    TimeSource time = ownTime != null ? ownTime : Clocks.system();
    String configured = settings.dataDirectory();
    if (!settings.enabled()
        || (configured == null
            ? ownTime != null || isUnderTest()
            : configured.equalsIgnoreCase("none"))) {
      return DataDirectory.none(time);
    }
    if (configured != null) {
      return DataDirectory.at(Path.of(configured), time);
    }
    CloudPlatform platform = CloudPlatform.getActive(environment);
    if (platform != null && platform != CloudPlatform.NONE) {
      return DataDirectory.unusable(
          "the application runs on a cloud platform ("
              + Names.of(platform)
              + "), where a deploy replaces the working directory",
          time);
    }
    return DataDirectory.at(Path.of(".slidegate", folderName(environment)), time);
  }

  /** The application's name, as one name that any file system takes. */
  static String folderName(Environment environment) {
    String name = environment.getProperty("spring.application.name", "").strip();
    return name.isEmpty()
        ? "application"
        : URLEncoder.encode(name, StandardCharsets.UTF_8)
            .replace("*", "%2A")
            .replaceFirst("^\\.", "%2E");
  }

  /** Whether the test context framework, or one of Boot's context runners, starts this context. */
  private static boolean isUnderTest() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .anyMatch(
                        name ->
                            name.startsWith("org.springframework.test.context.")
                                || name.startsWith("org.springframework.boot.test.")));
  }
}
