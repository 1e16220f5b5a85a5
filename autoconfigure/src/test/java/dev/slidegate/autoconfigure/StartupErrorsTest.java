package dev.slidegate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.support.App;
import dev.slidegate.support.Contexts;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.NestedExceptionUtils;

@ExtendWith(OutputCaptureExtension.class)
class StartupErrorsTest {

  /** Each setting is one of policy p, which has a limit, unless it starts with a slash. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      limt=1/s                                     | slidegate.policies.p.limt            | Did you mean limit?
      /slidegate.polices.q.limit=1/s               | slidegate.polices.q.limit            | Did you mean policies?
      /slidegate.http.trusted-proxy=::1            | slidegate.http.trusted-proxy         | Did you mean http.trusted-proxies?
      /spring.slidegate.policies.q.limit=1/s       | spring.slidegate.policies.q.limit    | top level
      /slidgate.policies.q.limit=1/s               | slidgate.policies.q.limit            | Did you mean slidegate?
      /slidegate.policies.q=1/s                    | slidegate.policies.q                 | settings under it
      /slidegate.policies.q.key=ip                 | slidegate.policies.q.limit           | is missing
      /slidegate.policies.P-.limit=1/s             | are one property                     | rename one
      /slidegate.enabled=maybe                     | slidegate.enabled                    | false, true
      /slidegate.store=redis                       | Policy p has store: redis            | spring-boot-starter-data-redis
      /slidegate.http.trusted-proxies=lb.example   | slidegate.http.trusted-proxies       | not looked up
      /slidegate.http.ipv6-prefix=129              | slidegate.http.ipv6-prefix           | from 1 to 128
      /slidegate.redis.timeout=100                 | slidegate.redis.timeout              | no time unit
      /slidegate.redis.timeout=250                 | slidegate.redis.timeout              | such as 250ms
      /slidegate.max-memory=64                     | slidegate.max-memory                 | like 64MB
      /slidegate.max-memory=9999GB                 | slidegate.max-memory                 | under the heap
      /slidegate.max-blocked-threads=-1            | slidegate.max-blocked-threads        | negative
      hosts=https://api.example/v1                 | slidegate.policies.p.hosts           | no scheme or path
      hosts=api.*.example                          | slidegate.policies.p.hosts           | is no host
      hosts=api.example:70000                      | slidegate.policies.p.hosts           | from 1 to 65535
      hosts=api.example; outbound=false            | slidegate.policies.p.outbound        | makes a policy outbound
      hosts=api.example; after-authentication=true | slidegate.policies.p.after-authentication | no outbound policy
      outbound=true; paths=/v1/**                  | slidegate.policies.p.hosts           | remove outbound
      hosts=api.example; key=ip                    | slidegate.policies.p.key             | has no client
      max-pause=1m                                 | slidegate.policies.p.max-pause       | answers of hosts
      limit=5/15                                   | slidegate.policies.p.limit is "5/15" | 15m or 15s
      limit=${absent}                              | slidegate.policies.p.limit           | placeholder
      algorithm=token-buckt                        | slidegate.policies.p.algorithm       | Did you mean token-bucket?
      burst=5                                      | slidegate.policies.p.burst           | algorithm: token-bucket
      algorithm=fixed-window; sub-windows=5        | slidegate.policies.p.sub-windows     | does not use it
      sub-windows=0                                | slidegate.policies.p.sub-windows     | from 1 to 10000
      algorithm=leaky-bucket                       | slidegate.policies.p.max-wait        | or 0s
      max-wait=500                                 | slidegate.policies.p.max-wait        | 500m or 500s
      max-wait=9223372036854775807s                | slidegate.policies.p.max-wait        | at most 366d
      paths=/**                                    | slidegate.policies.p.key             | lock out all
      count=failures                               | slidegate.policies.p.key             | lock out all
      key=ip; count=failure                        | slidegate.policies.p.count           | Did you mean failures?
      key=ip; paths=.*                             | slidegate.policies.p.paths           | regular expression
      key=ip; paths=GET /api                       | slidegate.policies.p.paths           | no method
      key=ip; paths=/api # all of it               | slidegate.policies.p.paths           | comment
      key=ip; paths=/api; methods=GTE              | slidegate.policies.p.methods         | Did you mean GET?
      key=path:id; paths=/users/{user}             | slidegate.policies.p.key             | does not capture
      key=#user; paths=/api                        | slidegate.policies.p.key             | #principal, #request
      methods=GET                                  | slidegate.policies.p.paths           | no effect
      key=heder:X-Key                              | slidegate.policies.p.key             | Did you mean header:<name>?
      key=ip +                                     | slidegate.policies.p.key             | unknown key form
      key=header:X Key                             | slidegate.policies.p.key             | one name
      key=ip + #user                               | slidegate.policies.p.key             | stands for nothing
      key=#user.                                   | slidegate.policies.p.key             | does not parse
      key=#{user}                                  | slidegate.policies.p.key             | does not parse
      cost=-1                                      | slidegate.policies.p.cost            | negative
      condition=@windowRegistri != null            | slidegate.policies.p.condition       | Did you mean @windowRegistry?
      tier=#key                                    | slidegate.policies.p.tier            | no tiers
      tiers.pro=2/s                                | slidegate.policies.p.tier            | never apply
      tier=#key; tiers.pro=2                       | slidegate.policies.p.tiers.pro       | no window
      tier=#key; tiers.pro=2/s; algorithm=token-bucket; burst=5 | slidegate.policies.p.burst | as a time
      """)
  void namesThePropertyTheCauseAndTheRemedy(String settings, String where, String remedy) {
    String properties =
        Stream.of(("limit=1/s; " + settings).split("; "))
            .map(
                setting ->
                    setting.startsWith("/")
                        ? setting.substring(1)
                        : "slidegate.policies.p." + setting)
            .collect(Collectors.joining("\n"));

    Contexts.with(properties)
        .run(
            context -> {
              assertThat(context).hasFailed();
              assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                  .isInstanceOf(SettingException.class)
                  .hasMessageContainingAll(where, remedy);
            });
  }

  @Test
  void theFailureAnalyzerReportsItEvenFromInsideTheWebServersStart(CapturedOutput log) {
    assertThatThrownBy(
            () ->
                new App(
                    "slidegate.policies.p.limit=1/s\nslidegate.policies.p.key=ip\nslidegate.policies.p.paths=/a/**/b/**"))
        .isNotNull();

    assertThat(log)
        .containsSubsequence(
            "APPLICATION FAILED TO START",
            "Description:",
            "slidegate.policies.p.paths is \"/a/**/b/**\"",
            "It is set in",
            "Action:",
            "such as /api/**");
  }

  @ParameterizedTest
  @CsvSource({"20, false", "21, true", "3s, true"})
  void aBurstAboveTwiceTheRateIsWarnedOf(String burst, boolean warned, CapturedOutput log) {
    Contexts.with(
            "slidegate.policies.p.limit=10/s\nslidegate.policies.p.algorithm=token-bucket\nslidegate.policies.p.burst="
                + burst)
        .run(context -> assertThat(context).hasNotFailed());

    assertThat(log.getAll().contains("more than twice the rate")).isEqualTo(warned);
  }

  @Test
  void pathsNeedAWebStackButNotARunningServer() {
    var runner =
        Contexts.with(
            "slidegate.policies.p.limit=1/s\nslidegate.policies.p.key=ip\nslidegate.policies.p.paths=/**");

    runner.run(context -> assertThat(context).hasNotFailed());
    runner
        .withClassLoader(
            new FilteredClassLoader("jakarta.servlet", "org.springframework.web.reactive"))
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContainingAll("slidegate.policies.p.paths", "no web stack"));
  }

  @Test
  void aServerThatBelievesEveryClientCannotLimitByAddress() {
    var environment =
        new org.springframework.mock.env.MockEnvironment()
            .withProperty("server.forward-headers-strategy", "NATIVE");
    Contexts.with("slidegate.http.exempt-ips=::1")
        .run(
            context -> {
              ServerForwarding forwarding =
                  new ServerForwarding(
                      environment, context.getBean(Settings.class).http(), () -> "jetty/12.1");

              assertThatThrownBy(() -> forwarding.check(context.getBean(Rules.class)))
                  .hasMessageContainingAll("jetty/12.1", "to framework");
            });
  }
}
