package dev.slidegate.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.support.App;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class ProxiesTest {
  private static final String POLICY =
      """
      slidegate.policies.ip.paths=/**
      slidegate.policies.ip.limit=2/1m
      slidegate.policies.ip.key=ip
      """;
  private static final String XFF = "X-Forwarded-For";

  @ParameterizedTest
  @ValueSource(strings = {"none", "framework"})
  void anUntrustedPeersHeaderIsIgnoredWithOneWarning(String strategy, CapturedOutput log) {
    try (App app =
        new App(
            POLICY + "server.request.header.forwarded.strategy=" + strategy, KeysTest.Api.class)) {
      assertThat(IntStream.range(1, 4).map(client -> app.status("/", XFF, "203.0.113." + client)))
          .containsExactly(200, 200, 429);
      assertThat(log.getAll()).containsOnlyOnce("slidegate.http.trusted-proxies");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "server.forward-headers-strategy=none",
        "server.forward-headers-strategy=framework",
        "server.forward-headers-strategy=native",
        "server.request.header.forwarded.strategy=web-server",
        "spring.main.cloud-platform=kubernetes"
      })
  void onlyTheRightEndOfTheHeaderDecides(String strategy, CapturedOutput log) {
    try (App app =
        new App(
            POLICY + "slidegate.http.trusted-proxies=127.0.0.1\n" + strategy, KeysTest.Api.class)) {
      assertThat(app.status("/", XFF, "192.0.2.1, 203.0.113.7")).isEqualTo(200);
      assertThat(app.status("/", XFF, "192.0.2.2", XFF, "203.0.113.7")).isEqualTo(200);
      assertThat(app.status("/", XFF, "junk, 203.0.113.7")).isEqualTo(429);
      assertThat(app.status("/", XFF, "203.0.113.8")).isEqualTo(200);
      assertThat(log.getAll().contains("server.tomcat.remoteip.internal-proxies"))
          .isEqualTo(!strategy.matches(".*(none|framework)"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "Forwarded | for=\"open, For=\"[2001:db8::1]:80\";proto=https",
        "cf-connecting-ip | 2001:db8::1"
      })
  void anotherHeaderReplacesXForwardedFor(String header, String value) {
    try (App app =
        new App(
            POLICY
                + "slidegate.http.trusted-proxies=127.0.0.0/8\nslidegate.http.ipv6-prefix=48\nslidegate.http.client-ip-header="
                + header,
            KeysTest.Api.class)) {
      assertThat(
              IntStream.range(1, 4)
                  .map(client -> app.status("/", header, value, XFF, "203.0.113." + client)))
          .containsExactly(200, 200, 429);
      assertThat(app.limiter("ip").peek("2001:db8:0:ffff::9").allowed()).isFalse();
    }
  }

  /** Tomcat is told to trust other addresses, so loopback stands for a cloud's load balancer. */
  @ParameterizedTest
  @CsvSource({"'', 429", "'127.0.0.1, 198.51.100.1', 200"})
  void aBalancerThatTomcatDoesNotTrustIsNamedUntilSlidegateTrustsIt(
      String trusted, int third, CapturedOutput log) {
    try (App app =
        new App(
            POLICY
                + "spring.main.cloud-platform=kubernetes\nserver.tomcat.remoteip.internal-proxies=10.0.0.0/8\nslidegate.http.trusted-proxies="
                + trusted,
            KeysTest.Api.class)) {
      assertThat(
              IntStream.range(1, 4)
                  .map(client -> app.status("/", XFF, "203.0.113." + client + ",198.51.100.1")))
          .containsExactly(200, 200, third);
      assertThat(log.getAll().contains("Ignoring X-Forwarded-For from 127.0.0.1"))
          .isEqualTo(trusted.isEmpty());
    }
  }
}
