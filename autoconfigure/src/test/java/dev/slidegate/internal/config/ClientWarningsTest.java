package dev.slidegate.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.support.Contexts;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.mock.env.MockEnvironment;

@ExtendWith(OutputCaptureExtension.class)
class ClientWarningsTest {
  @ParameterizedTest
  @CsvSource({"http-components, true", "reactor, false"})
  void apachesAsynchronousClientIsWarnedOfWithItsOwnRemedy(
      String connector, boolean warned, CapturedOutput log) {
    Contexts.with(
            "slidegate.policies.p.hosts=partner.example\nslidegate.policies.p.limit=1/1s\nspring.http.clients.reactive.connector="
                + connector)
        .run(context -> assertThat(context).hasNotFailed());
    assertThat(log.getAll().contains("Set spring.http.clients.reactive.connector"))
        .isEqualTo(warned);
  }

  @ParameterizedTest
  @CsvSource({
    "org.apache.*, true",
    "org.apache.hc.client5.*, false",
    "(org.apache|reactor).*, false",
    "org.(apache|eclipse).*, false"
  })
  void bootTakesItOnlyForWantOfNettyAndJetty(String classes, boolean used) {
    assertThat(
            ClientWarnings.Apache.ASYNC.isUsed(
                new MockEnvironment(), name -> name.matches(classes)))
        .isEqualTo(used);
  }
}
