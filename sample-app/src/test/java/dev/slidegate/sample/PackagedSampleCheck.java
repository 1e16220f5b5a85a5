package dev.slidegate.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the packaged jar outside the checkout. The "aot" profile builds that jar and then runs this.
 */
class PackagedSampleCheck {

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void limitsWithAndWithoutItsAheadOfTimeCode(boolean aot, @TempDir Path elsewhere)
      throws Exception {
    Files.copy(Path.of("target/slidegate-sample.jar"), elsewhere.resolve("sample.jar"));
    Path log = elsewhere.resolve("log");
    Process sample =
        new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-Dspring.aot.enabled=" + aot,
                "-jar",
                "sample.jar",
                "--server.port=0")
            .directory(elsewhere.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(
              () ->
                  !sample.isAlive()
                      || Files.readString(log).contains("Started BookshopApplication"));
      String output = Files.readString(log);
      assertThat(output).contains("Tomcat started on port");
      assertThat(output.contains("AOT-processed")).isEqualTo(aot);
      String base =
          "http://127.0.0.1:" + output.replaceAll("(?s).*Tomcat started on port (\\d+).*", "$1");
      HttpClient client = HttpClient.newHttpClient();
      ToIntFunction<String> status =
          path ->
              client
                  .sendAsync(
                      HttpRequest.newBuilder(URI.create(base + path)).build(),
                      HttpResponse.BodyHandlers.discarding())
                  .join()
                  .statusCode();

      assertThat(Collections.nCopies(6, "/api/suggestion").stream().mapToInt(status))
          .containsExactly(200, 200, 200, 200, 200, 429);
      assertThat(
              Stream.of(
                      "/api/search",
                      "/actuator/slidegate",
                      "/actuator/metrics/slidegate.rejections")
                  .mapToInt(status))
          .containsOnly(200);
    } finally {
      sample.destroy();
      sample.waitFor();
    }
  }
}
