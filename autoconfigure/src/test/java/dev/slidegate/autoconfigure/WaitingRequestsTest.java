package dev.slidegate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.support.App;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Timeout(120)
class WaitingRequestsTest {
  private static final List<String> POLICIES = List.of("a", "b", "c", "d");

  @RegisterExtension
  static final App APP =
      new App(
          """
          management.endpoints.web.exposure.include=configprops
          management.endpoint.configprops.show-values=always
          slidegate.max-memory=200MB
          """
              + POLICIES.stream()
                  .map(
                      name ->
                          Stream.of("paths=/" + name, "key=global", "limit=50/1h", "max-wait=1h")
                              .map(setting -> "slidegate.policies." + name + "." + setting + "\n")
                              .collect(Collectors.joining()))
                  .collect(Collectors.joining()),
          Pages.class);

  @RestController
  static class Pages {
    @GetMapping({"/a", "/b", "/c", "/d", "/free"})
    void page() {}
  }

  @Test
  void waitersOfAllPoliciesTogetherLeaveHalfOfTheServersThreads() {
    List<CompletableFuture<HttpResponse<String>>> requests = new ArrayList<>();
    for (String policy : POLICIES) {
      APP.limiter(policy).acquire("global", 50);
      for (int i = 0; i < 50; i++) {
        requests.add(APP.sendAsync("GET", "/" + policy, ""));
      }
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> waiting() + requests.stream().filter(Future::isDone).count() == 200);

    assertThat(waiting()).isEqualTo(100);
    assertThat(APP.status("/free")).isEqualTo(200);

    APP.time.advance(Duration.ofHours(1));
    assertThat(
            requests.stream()
                .collect(
                    Collectors.groupingBy(
                        request -> request.join().statusCode(), Collectors.counting())))
        .isEqualTo(Map.of(200, 100L, 429, 100L));
  }

  private static int waiting() {
    return APP.bean(Registry.class).catalogue().all().stream().mapToInt(Policy::waiting).sum();
  }

  @Test
  void theActuatorShowsTheConfiguration() {
    Map<String, Object> shown =
        JsonPath.read(
            APP.get("/actuator/configprops/slidegate").body(),
            "contexts.application.beans.slidegateProperties.properties");

    assertThat(shown).containsEntry("maxMemory", "200MB");
    assertThat(JsonPath.<String>read(shown, "policies.a.limit")).isEqualTo("50/1h");
  }
}
