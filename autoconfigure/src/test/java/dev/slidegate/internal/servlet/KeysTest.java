package dev.slidegate.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.support.App;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

class KeysTest {

  @RestController
  static class Api {
    @RequestMapping("/**")
    void any() {}
  }

  @Component("plans")
  static class Plans {
    final Set<String> pro = ConcurrentHashMap.newKeySet();

    public String of(String key) {
      return key.equals("staff") ? "INTERNAL" : pro.contains(key) ? "pro" : "pro+";
    }
  }

  @RegisterExtension
  static final App app =
      new App(
          """
        slidegate.http.trusted-proxies=127.0.0.1, 10.0.0.0/8
        slidegate.http.exempt-ips=198.51.100.0/24
        slidegate.policies.ip.paths=/ip
        slidegate.policies.ip.limit=1/1m
        slidegate.policies.ip.key=IP
        slidegate.policies.header.paths=/header
        slidegate.policies.header.limit=1/1m
        slidegate.policies.header.key=Header: X-API-Key
        slidegate.policies.joined.paths=/joined
        slidegate.policies.joined.limit=1/1m
        slidegate.policies.joined.key=param:a + param:b
        slidegate.policies.plan.paths=/plan
        slidegate.policies.plan.limit=2/1m
        slidegate.policies.plan.key=header:X-API-Key
        slidegate.policies.plan.tier=@plans.of(#key)
        slidegate.policies.plan.tiers.pro=5/1m
        slidegate.policies.plan.tiers.internal=unlimited
        slidegate.policies.writes.paths=/writes
        slidegate.policies.writes.limit=1/1m
        slidegate.policies.writes.key=global
        slidegate.policies.writes.condition=#request.method != 'GET'
        slidegate.policies.writes.tier=#request.getHeader('X-Plan')
        slidegate.policies.writes.tiers.pro=2/1m
        slidegate.policies.paced.paths=/paced
        slidegate.policies.paced.limit=1/1s
        slidegate.policies.paced.key=ip
        slidegate.policies.paced.max-wait=1s
        """,
          Api.class,
          Plans.class);

  private static int from(String client, String path, String... headers) {
    return app.status(
        path,
        Stream.concat(Stream.of("X-Forwarded-For", client), Stream.of(headers))
            .toArray(String[]::new));
  }

  @Test
  void aMissingKeyFallsBackToTheAddressAndNothingCanPoseAsIt() {
    for (String pose : List.of("203.0.113.1", "(no key) 203.0.113.1")) {
      assertThat(from("203.0.113.9", "/header", "X-API-Key", pose)).isEqualTo(200);
    }

    assertThat(from("203.0.113.1", "/header")).isEqualTo(200);
    assertThat(from("203.0.113.2", "/header")).isEqualTo(200);
    assertThat(from("203.0.113.1", "/header", "X-API-Key", " ")).isEqualTo(429);
    app.limiter("header").reset("203.0.113.1");
    assertThat(from("203.0.113.1", "/header")).isEqualTo(200);
  }

  @Test
  void requestTextIsAKeyAndNeverAnExpression() {
    String text = "#{T(java.lang.Math).random()} ${random.uuid}";

    assertThat(app.statuses(2, "/header", "X-API-Key", text)).containsExactly(200, 429);
    app.limiter("header").reset(text);
    assertThat(app.status("/header", "X-API-Key", text)).isEqualTo(200);
  }

  @Test
  void joinedPartsCannotCollide() {
    assertThat(
            Stream.of(
                    "a=x%7Cy&b=z",
                    "a=x&b=y%7Cz", "a=x%5C&b=y%7Cz", "a=x%5C%7Cy&b=z", "a=+x&b=y%7Cz+")
                .map(query -> app.status("/joined?" + query)))
        .containsExactly(200, 200, 200, 200, 429);
    assertThat(app.limiter("joined").peek("x\\|y|z").allowed()).isFalse();
  }

  @Test
  void ipv6IsCountedBySubnetAndMappedIpv4AsItself() {
    assertThat(
            Stream.of(
                    "2001:db8:0:1::1",
                    "[2001:DB8:0:1:0:0:0:2]:443",
                    "2001:db8:0:2::1",
                    "192.0.2.1:5000",
                    "::ffff:192.0.2.1",
                    "::ffff:192.0.2.2")
                .map(client -> from(client, "/ip")))
        .containsExactly(200, 429, 200, 200, 429, 200);
    assertThat(app.limiter("ip").peek("2001:db8:0:1::77").allowed()).isFalse();
    app.limiter("ip").reset("2001:db8:0:1::77");
    assertThat(from("2001:db8:0:1::1", "/ip")).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"unknown", "localhost", "1.2.3", "1.2.3.4/8", "1.2.3.*", "[", "0x7f.1"})
  void anEntryThatIsNoAddressCountsAsTheNearestTrustedHop(String junk) {
    assertThat(from("203.0.113.1, " + junk + ", 10.1.2.3", "/ip")).isEqualTo(200);
    assertThat(app.limiter("ip").peek("10.1.2.3").allowed()).isFalse();
  }

  @Test
  void anExemptClientIsNeverLimitedAndCannotBeClaimed() {
    assertThat(app.statuses(3, "/ip", "X-Forwarded-For", "198.51.100.7")).containsOnly(200);
    assertThat(app.statuses(2, "/ip", "X-Forwarded-For", "198.51.100.7, 203.0.113.1"))
        .containsExactly(200, 429);
  }

  @Test
  void anUpgradeAppliesAtOnceAndKeepsTheCount() {
    assertThat(app.statuses(3, "/plan", "X-API-Key", "acme")).containsExactly(200, 200, 429);
    app.bean(Plans.class).pro.add("acme");

    assertThat(app.limiter("plan").peek("acme"))
        .extracting(Decision::limit, Decision::remaining)
        .containsExactly(5L, 3L);
    assertThat(app.statuses(4, "/plan", "X-API-Key", "acme")).containsExactly(200, 200, 200, 429);
    assertThat(app.statuses(9, "/plan", "X-API-Key", "staff")).containsOnly(200);
    assertThat(App.header(app.get("/plan", "X-API-Key", "staff"), "RateLimit")).isNull();
  }

  @Test
  void aFalseConditionSkipsThePolicy() {
    assertThat(app.statuses(2, "/writes")).containsOnly(200);
    assertThat(Stream.of("POST", "PUT").map(method -> app.send(method, "/writes", "").statusCode()))
        .containsExactly(200, 429);
  }

  @Test
  void codeCannotAcquireFromAPolicyWhoseTierNeedsARequest() {
    assertThatIllegalStateException()
        .isThrownBy(() -> app.limiter("writes").tryAcquire("k"))
        .withMessageContaining("needs a request");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> app.limiter("write"))
        .withMessageContainingAll("Did you mean writes?", "header, ip, joined");
  }

  @Test
  void aRequestWaitsInTheFilter() {
    app.get("/paced");
    CompletableFuture<HttpResponse<String>> waiting = app.sendAsync("GET", "/paced", "");
    await().until(() -> app.meter("queue.waiting", "paced") == 1);

    assertThat(app.status("/paced")).isEqualTo(429);
    app.time.advance(Duration.ofSeconds(1));

    assertThat(waiting.join().statusCode()).isEqualTo(200);
    assertThat(app.meter("wait", "paced")).isEqualTo(1);
    assertThat(app.meter("rejections", "paced", "reason", "queue")).isEqualTo(1);
  }
}
