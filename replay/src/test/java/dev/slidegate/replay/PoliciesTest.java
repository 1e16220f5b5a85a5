package dev.slidegate.replay;

import static dev.slidegate.replay.Run.line;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An application's own configuration, replayed. */
class PoliciesTest {
  private static final String THREE_CALLS = line("203.0.113.7", 0).repeat(3);

  @TempDir Path folder;

  private Run replay(String log, String yaml, String... options) throws IOException {
    Path config = Files.writeString(folder.resolve("application.yml"), yaml);
    return Run.of(
        log, Stream.concat(Stream.of("--json", "--config", config), Stream.of(options)).toArray());
  }

  private static String policy(String settings) {
    return "slidegate.policies.p: {" + settings + "}\n";
  }

  @Test
  void routesMatchAsInTheFilter() throws IOException {
    String log =
        Stream.of(
                "POST /shop/api/7",
                "POST /shop/api/%37?x=1",
                "POST /shop/x/../api/7",
                "POST /shop/api/8",
                "GET /shop/api/7",
                "POST /shop/api/open",
                "POST /api/7",
                "POST /shop/api/%zz")
            .map(request -> line("a", 0, request, 200))
            .collect(Collectors.joining());

    Run run =
        replay(
            log,
            "server.servlet.context-path: /shop\n"
                + policy(
                    "paths: '/api/{id}', exclude-paths: /api/open, methods: POST, key: 'path:id', limit: 1/1m"));

    assertThat(run.requests("p")).isEqualTo(4);
    assertThat(run.refused("p")).isEqualTo(2);
    assertThat(run.mostRefused("p")).containsExactly("7");
  }

  @Test
  void policiesApplyTogetherAndEachLimitByItself() throws IOException {
    String log = THREE_CALLS + line("b", 0) + line("c", 0);
    Run run =
        replay(
            log,
            """
        slidegate.policies:
          each: {paths: /**, key: ip, limit: 1/1m}
          all: {paths: /**, key: global, limit: 2/1m}
          trial: {paths: /**, key: global, limit: 1/1m, mode: shadow}
        """,
            "--limit",
            "2/1m");

    assertThat(run.refused("each")).isEqualTo(2);
    assertThat(run.refused("all")).isEqualTo(1);
    assertThat(run.refused("trial")).isEqualTo(1);
    assertThat(run.refused("2/1m")).isEqualTo(1);
  }

  @Test
  void aProfileChangesThePolicies() throws IOException {
    Files.writeString(folder.resolve("application-strict.yml"), policy("limit: 1/1m"));
    String yaml =
        policy("paths: /**, key: ip, limit: 3/1m")
            + "---\nspring.config.activate.on-profile: prod\n"
            + policy("limit: 2/1m");

    assertThat(replay(THREE_CALLS, yaml).refused("p")).isZero();
    assertThat(replay(THREE_CALLS, yaml, "--profile", "prod").refused("p")).isEqualTo(1);
    assertThat(replay(THREE_CALLS, yaml, "--profile", "strict").refused("p")).isEqualTo(2);
    assertThat(replay(THREE_CALLS, yaml, "--profile", "prod,strcit,strict").err())
        .containsOnlyOnce("--profile")
        .contains("--profile strcit changes nothing");
  }

  @ParameterizedTest
  @CsvSource({"failures", "'\"#status == 401\"'"})
  void countReadsTheLoggedStatus(String count) throws IOException {
    String log = line("a", 0).repeat(5) + line("a", 1, "POST /login", 401).repeat(3) + line("a", 2);

    assertThat(
            replay(log, policy("paths: /**, key: ip, limit: 2/1m, count: " + count)).refused("p"))
        .isEqualTo(2);
  }

  @Test
  void waitsBansAndCalendarsGoByTheLogsClock() throws IOException {
    String route = "paths: /**, key: ip, ";
    String later = line("203.0.113.7", 120) + line("203.0.113.7", 14 * 3600);

    assertThat(replay(THREE_CALLS, policy(route + "limit: 1/1m, max-wait: 90s")).refused("p"))
        .isEqualTo(1);
    assertThat(
            replay(THREE_CALLS + later, policy(route + "limit: 1/1s, ban-after: 2/1m, ban-for: 1h"))
                .refused("p"))
        .isEqualTo(3);
    assertThat(
            replay(THREE_CALLS + later, policy(route + "limit: 2 per calendar day")).refused("p"))
        .isEqualTo(2);
  }

  @Test
  void theConfigurationsProxiesAndExemptionsApply() throws IOException {
    String viaProxy = line("10.0.0.1", 0).strip() + " \"-\" \"curl\" \"%s\"\n";
    String log = (viaProxy.formatted("203.0.113.7") + viaProxy.formatted("192.0.2.1")).repeat(2);

    Run run =
        replay(
            log,
            "slidegate.http: {trusted-proxies: 10.0.0.0/8, exempt-ips: 192.0.2.1}\n"
                + policy("paths: /**, key: ip, limit: 1/1m"));

    assertThat(run.mostRefused("p")).containsExactly("203.0.113.7");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      paths: /**, limit: 1/1m, key: 'header:X-API-Key'            | the header X-API-Key
      paths: /**, limit: 1/1m, key: 'claim:tenant'                | the claim tenant
      paths: /**, limit: 1/1m, key: principal                     | the signed-in user
      paths: /**, limit: 1/1m, key: 'param:user'                  | the parameter user
      paths: /**, limit: 1/1m, key: ip, limit-from: '@plans.of(#key)' | the bean @plans
      paths: /**, limit: 1/1m, key: ip, cost: '#request.contentLength' | #request.contentLength
      paths: /**, limit: 3 concurrent, key: ip                    | the time for which each call ran
      paths: /**, limit: 1/1m, key: ip, mode: 'off'               | its mode is off
      hosts: api.example, limit: 1/1m                             | outgoing requests
      limit: 1/1m                                                 | no paths
      """)
  void aPolicyThatNeedsWhatTheLogLacksIsListedWithTheReason(String settings, String reason)
      throws IOException {
    Run run =
        replay(
            THREE_CALLS,
            policy(settings) + "slidegate.policies.q: {paths: /**, key: ip, limit: 1/1m}");

    assertThat(run.json().get("policies").propertyNames()).containsExactly("q");
    assertThat(run.json().get("notReplayed").get("p").asString()).contains(reason);
    assertThat(run.err()).contains("Not replayed: p");
  }

  @Test
  void anExpressionThatFailsIsReported() throws IOException {
    String log =
        line("a", 0, "GET /?n=2", 200)
            + line("a", 0, "GET /?n=x", 200)
            + line("a", 0, "GET /?n=2", 200);

    Run run =
        replay(
            log, policy("paths: /**, key: ip, limit: 3/1m, cost: \"#request.getParameter('n')\""));

    assertThat(run.refused("p")).isOne();
    assertThat(run.err()).contains("failed on 1 of the requests");
  }

  @Test
  void aSecretKeyIsMaskedUnlessAskedFor() throws IOException {
    String log = line("a", 0, "GET /?token=s3cret", 200).repeat(2);
    String yaml = policy("paths: /**, key: 'param:token', limit: 1/1m");

    assertThat(replay(log, yaml).mostRefused("p"))
        .singleElement()
        .asString()
        .startsWith("***")
        .doesNotContain("s3cret");
    assertThat(replay(log, yaml, "--show-keys").mostRefused("p")).containsExactly("s3cret");
  }

  @Test
  void aConfiguredRedisIsNeverCalled() throws IOException {
    try (ServerSocketChannel redis = ServerSocketChannel.open()) {
      redis
          .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
          .configureBlocking(false);
      Run run =
          replay(
              THREE_CALLS,
              """
          spring.data.redis: {host: 127.0.0.1, port: %s}
          slidegate: {store: redis, max-memory: 900GB}
          """
                      .formatted(redis.socket().getLocalPort())
                  + policy(
                      "paths: /**, key: ip, limit: 1/1m, store: redis, on-store-failure: deny, prefetch: 5"));

      assertThat(run.refused("p")).isEqualTo(2);
      assertThat(redis.accept()).isNull();
    }
  }

  @Test
  void aConfiguredDataDirectoryIsNeverMade() throws IOException {
    Path data = folder.resolve("data");

    Run run =
        replay(
            THREE_CALLS,
            "slidegate.data-directory: '"
                + data
                + "'\n"
                + policy("paths: /**, key: ip, limit: 1/month"));

    assertThat(run.refused("p")).isEqualTo(2);
    assertThat(data).doesNotExist();
    assertThat(Path.of(".slidegate")).doesNotExist();
  }

  @Test
  void aPolicyOnSqlIsReplayedInMemoryUnlessItSpendsCredits() throws IOException {
    Run run =
        replay(
            THREE_CALLS,
            """
        slidegate:
          store: jdbc
          jdbc: {table-prefix: limits_}
          policies:
            billed: {paths: /**, key: ip, limit: 1/month, show-keys: true, history: 400d}
            prepaid: {paths: /**, key: ip, limit: 0/month, credits: true}
        """);

    assertThat(run.refused("billed")).isEqualTo(2);
    assertThat(run.json().get("notReplayed").get("prepaid").asString()).contains("balance");
  }

  @Test
  void aMistakeNamesItsLineOrItsOption() throws IOException {
    assertThat(replay(THREE_CALLS, policy("paths: /**, key: ip, limit: 5/15")).error())
        .contains("slidegate.policies.p.limit", "application.yml", "no time unit");
    assertThat(replay(THREE_CALLS, policy("paths: /**, key: ip, limt: 5/1m")).error())
        .contains("limt", "limit");
    assertThat(replay(THREE_CALLS, policy("paths: '/a/{', key: ip, limit: 5/1m")).error())
        .contains("/a/{");
    assertThat(replay(THREE_CALLS, "server.port: 80").error())
        .contains("nothing under slidegate.policies");
    assertThat(replay(THREE_CALLS, "a: [").error()).contains("application.yml cannot be read");
    assertThat(Run.of(THREE_CALLS, "--limit", "100").error()).startsWith("--limit is \"100\"");
    assertThat(Run.of(THREE_CALLS, "--key", "ipp").error()).startsWith("--key is \"ipp\"");
    assertThat(Run.of(THREE_CALLS, "--key", "principal").error())
        .contains("--key cannot be counted");
    assertThat(Run.of(THREE_CALLS, "--trusted-proxies", "proxy").error())
        .contains("is no IP address");
    assertThat(Run.of(THREE_CALLS, "--profile", "prod").error()).contains("--config");
  }
}
