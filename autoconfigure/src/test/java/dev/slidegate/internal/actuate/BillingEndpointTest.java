package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.WindowRegistry;
import dev.slidegate.support.App;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** The usage export and top-ups, on both web stacks. */
class BillingEndpointTest {
  private static final String ROOT = "/actuator/slidegate/";
  private static final String ALL_DAYS = "usage?from=1970-01-01&to=2999-01-01";

  @Nested
  class OnTomcat extends Laws {
    OnTomcat() {
      super(App.Server.TOMCAT);
    }
  }

  @Nested
  class OnNetty extends Laws {
    OnNetty() {
      super(App.Server.NETTY);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "=1+1",
        "+1",
        "-1",
        "@SUM(A1)",
        "\t=1",
        " =1",
        "'a",
        "007",
        "1e5",
        "1.10",
        "2027-01-01",
        "4111111111111111",
        "TRUE",
        "MARCH1",
        "10:30",
        "5%"
      })
  void aKeyThatASpreadsheetWouldMisreadGetsAnApostrophe(String key) {
    assertThat(SpreadsheetText.cell(key)).isEqualTo("\"'" + key + "\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "acme",
        "42",
        "203.0.113.7",
        "ann@example.org",
        "market",
        "123e4567-e89b-12d3-a456-426614174000"
      })
  void anyOtherKeyStaysAsItIs(String key) {
    assertThat(SpreadsheetText.cell(key)).isEqualTo(key);
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Laws {
    private final App.Server server;
    private final JdbcDataSource database = new JdbcDataSource();
    private final Set<String> readers = ConcurrentHashMap.newKeySet();
    private final AtomicInteger pagesLeft = new AtomicInteger();
    private App app;

    Laws(App.Server server) {
      this.server = server;
    }

    @BeforeAll
    void start() {
      database.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
      app =
          new App(
              server,
              """
          management.endpoints.web.exposure.include=slidegate
          management.endpoint.slidegate.access=unrestricted
          spring.application.name=shop
          slidegate.policies.plain.limit=1/1m
          slidegate.policies.api.store=jdbc
          slidegate.policies.api.limit=10/month + overage
          slidegate.policies.api.zone=Europe/Berlin
          slidegate.policies.api.show-keys=true
          slidegate.policies.api.credits=true
          slidegate.policies.api.history=400d
          """,
              context ->
                  context.registerBean("slidegateDataSource", DataSource.class, this::watched));
    }

    /** Notes who reads a page of usage, and fails when no pages are left. */
    private DataSource watched() {
      return new DelegatingDataSource(database) {
        @Override
        public Connection getConnection() throws SQLException {
          ProxyFactory proxy = new ProxyFactory(super.getConnection());
          proxy.addAdvice(
              (MethodInterceptor)
                  call -> {
                    if (Arrays.toString(call.getArguments()).contains("SELECT name, used_on")) {
                      readers.add(Thread.currentThread().getName());
                      if (pagesLeft.getAndDecrement() <= 0) {
                        throw new SQLException("Connection reset");
                      }
                    }
                    return call.proceed();
                  });
          return (Connection) proxy.getProxy();
        }
      };
    }

    @BeforeEach
    void forget() {
      pagesLeft.set(Integer.MAX_VALUE);
      await().ignoreExceptions().untilAsserted(() -> app.bean(WindowRegistry.class).resetAll());
    }

    @AfterAll
    void stop() {
      app.close();
      new JdbcTemplate(database).execute("SHUTDOWN");
    }

    private HttpResponse<String> post(String policy, String json) {
      return app.send(
          "POST", ROOT + policy, json.replace('\'', '"'), "Content-Type", "application/json");
    }

    private LocalDate today() {
      return LocalDate.now(ZoneId.of("Europe/Berlin"));
    }

    @Test
    void aTopUpCountsOnceAndShowsInTheReadingAndTheExport() {
      for (int time = 0; time < 2; time++) {
        assertThat(post("api", "{'key': 'acme', 'credits': '5', 'id': 'pay_42'}").body())
            .contains("The balance is 5.");
      }
      app.limiter("api").tryAcquire("acme", 17);
      app.limiter("api").tryAcquire("=\"a\",\\\né");

      String reading = app.get(ROOT + "api?key=acme").body();
      assertThat(JsonPath.<Map<String, Object>>read(reading, "$.usage.rates[0]"))
          .containsEntry("used", 17)
          .containsEntry("overage", 2)
          .containsEntry("zone", "Europe/Berlin")
          .containsEntry(
              "periodEnd",
              today()
                  .withDayOfMonth(1)
                  .plusMonths(1)
                  .atStartOfDay(ZoneId.of("Europe/Berlin"))
                  .toInstant()
                  .toString());
      assertThat(JsonPath.<Integer>read(reading, "$.usage.credits")).isZero();
      assertThat(JsonPath.<List<String>>read(reading, "$.topUps[*].id")).containsExactly("pay_42");
      HttpResponse<String> csv = app.get(ROOT + "api/" + ALL_DAYS, "Accept", "text/csv");
      assertThat(App.header(csv, "Content-Type")).startsWith("text/csv");
      assertThat(csv.body())
          .isEqualTo(
              "key,date,used,from_credits,overage\r\n\"'=\"\"a\"\",\\\né\",%s,1,0,0\r\nacme,%<s,17,5,2\r\n"
                  .formatted(today()));
      assertThat(
              JsonPath.<List<String>>read(
                  app.get(ROOT + "api/" + ALL_DAYS).body(), "$.items[*].key"))
          .containsExactly("=\"a\",\\\né", "acme");
      assertThat(
              JsonPath.<List<Object>>read(
                  app.get(ROOT + "api/" + ALL_DAYS + "&key=acme", "Accept", "*/*").body(),
                  "$.items"))
          .containsExactly(
              Map.of(
                  "key",
                  "acme",
                  "date",
                  today().toString(),
                  "used",
                  17,
                  "fromCredits",
                  5,
                  "overage",
                  2));
    }

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        textBlock =
            """
        api/usage?from=2027-02-30&to=2027-03-01   | 400 | from is "2027-02-30", which is no date
        api/usage?from=2027-02-01                 | 400 | The date to is missing
        api/usage?from=2027-02-02&to=2027-02-01   | 400 | to is "2027-02-01", which is before from
        plain/usage?from=2027-02-01&to=2027-02-01 | 400 | Policy plain keeps no history
        nope/usage?from=2027-02-01&to=2027-02-01  | 404 | There is no policy
        api/usages                                | 404 | A policy has no "usages"
        """)
    void aBadExportNamesItsMistake(String path, int status, String message) {
      for (String type : List.of("text/csv", "application/json")) {
        HttpResponse<String> answer = app.get(ROOT + path, "Accept", type);
        assertThat(answer.statusCode()).isEqualTo(status);
        assertThat(JsonPath.<String>read(answer.body(), "$.message")).contains(message);
      }
    }

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        textBlock =
            """
        api   | {'key': 'a', 'credits': '5'}                           | has no id
        api   | {'key': 'a', 'credits': '1.5', 'id': 'x'}              | no whole number
        api   | {'credits': '5', 'id': 'x'}                            | The key is missing
        api   | {'key': 'a', 'credits': '5', 'id': 'x', 'pause': '1m'} | another change
        api   | {'key': 'a', 'credits': '5', 'id': 'taken'}            | another key or amount
        plain | {'key': 'a', 'credits': '5', 'id': 'x'}                | keeps no credits
        """)
    void aBadTopUpChangesNothing(String policy, String json, String message) {
      app.limiter("api").topUp("b", 5, "taken");

      HttpResponse<String> answer = post(policy, json);

      assertThat(answer.statusCode()).isEqualTo(400);
      assertThat(answer.body()).contains(message);
      assertThat(app.limiter("api").usage("a").credits()).isZero();
    }

    @Test
    void aLongExportIsReadOffTheEventLoopAndBreaksIfItsStoreFails() {
      app.limiter("api").tryAcquire("acme");
      new JdbcTemplate(database)
          .update(
              "INSERT INTO slidegate_usage SELECT policy, STRINGTOUTF8('key-' || x), used_on, x, 0, 0 FROM slidegate_usage, SYSTEM_RANGE(1, 20000)");

      assertThat(app.get(ROOT + "api/" + ALL_DAYS, "Accept", "text/csv").body().lines().distinct())
          .hasSize(20_002);
      assertThat(readers).isNotEmpty().noneMatch(thread -> thread.startsWith("reactor-http"));

      pagesLeft.set(3);
      assertThatThrownBy(() -> app.get(ROOT + "api/" + ALL_DAYS, "Accept", "text/csv"))
          .hasCauseInstanceOf(IOException.class);
      assertThat(app.status(ROOT + "api/" + ALL_DAYS)).isEqualTo(503);
    }
  }
}
