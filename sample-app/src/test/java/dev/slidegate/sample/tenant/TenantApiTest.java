package dev.slidegate.sample.tenant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.doReturn;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.Usage;
import dev.slidegate.WindowRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.cache.CacheManager;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import reactor.core.publisher.Sinks;

/** The tenants' API, with its real database, cache and tokens. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@Import(ManualTimeSource.class)
@ExtendWith(OutputCaptureExtension.class)
class TenantApiTest {
  private static final String PROMPT = "What should I read after Emma and Persuasion?";

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @LocalServerPort int port;
  @Autowired WindowRegistry registry;
  @Autowired ManualTimeSource time;
  @Autowired JdbcClient database;
  @Autowired CacheManager caches;
  @MockitoSpyBean StandInModel model;

  @BeforeEach
  void forgetEarlierTests() {
    registry.resetAll();
  }

  private HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private HttpRequest.Builder as(String tenant, String user, String path) {
    HttpRequest.Builder signIn =
        to("/api/token?tenant=" + tenant + "&user=" + user)
            .POST(HttpRequest.BodyPublishers.noBody());
    return to(path).header("Authorization", "Bearer " + send(signIn).join().body());
  }

  private long passing(int calls, String tenant, String user) {
    HttpRequest.Builder request = as(tenant, user, "/tenant/bestsellers");
    return IntStream.range(0, calls)
        .filter(call -> send(request).join().statusCode() == 200)
        .count();
  }

  private void enrol(String tenant, String limit, int billingDay) {
    database.sql("merge into tenant values (?, ?, ?)").params(tenant, limit, billingDay).update();
  }

  @Test
  void aTenantsUsersShareItsLimitAndOneWithoutAPlanGetsTheDefault() {
    assertThat(passing(6, "initech", "reader") + passing(6, "initech", "writer")).isEqualTo(10);
    assertThat(passing(12, "acme", "reader")).isEqualTo(12);
    assertThat(send(to("/tenant/bestsellers")).join().statusCode()).isEqualTo(401);
  }

  @Test
  void aChangedRowAppliesOnceTheCacheLetsGoAndKeepsTheCount() {
    enrol("growing", "2/1m", 1);
    assertThat(passing(3, "growing", "reader")).isEqualTo(2);

    enrol("growing", "5/1m", 1);
    caches.getCache("limits").clear();

    assertThat(passing(5, "growing", "reader")).isEqualTo(3);
  }

  @Test
  void aTenantReadsItsUsageEvenWhenItIsFull() {
    enrol("curious", "2/1m, 50/month", 1);
    assertThat(passing(3, "curious", "reader")).isEqualTo(2);

    String json = send(as("curious", "reader", "/tenant/usage")).join().body();

    assertThat(JsonPath.<List<String>>read(json, "$.rates[*].window"))
        .containsExactly("1m", "month");
    assertThat(JsonPath.<List<Integer>>read(json, "$.rates[*].remaining")).containsExactly(0, 48);
  }

  @Test
  void theMailGoesOnceAtEightyPercentAndTheMonthTurnsOnTheBillingDay(CapturedOutput log) {
    time.advanceTo(Instant.parse("2031-03-10T00:00:00Z"));
    enrol("busy", "10/month", 15);
    enrol("later", "1/month", 1);

    assertThat(passing(12, "busy", "reader")).isEqualTo(10);
    assertThat(passing(1, "later", "reader")).isEqualTo(1);

    await().atMost(Duration.ofMinutes(1)).until(() -> log.getAll().contains("Mail to later"));
    assertThat(log.getAll())
        .containsOnlyOnce("Mail to busy: You have used 80% of this month's calls.");
    time.advanceTo(Instant.parse("2031-03-14T23:59:59Z"));
    assertThat(passing(1, "busy", "reader")).isZero();
    time.advance(Duration.ofSeconds(1));
    assertThat(passing(1, "busy", "reader")).isEqualTo(1);
  }

  @Test
  void aRaiseHoldsForOneTenantUntilItEnds() {
    registry.limiter("tenant-api").override("initech", "20/1m", Duration.ofDays(3));
    assertThat(passing(25, "initech", "reader")).isEqualTo(20);
    assertThat(passing(12, "unknown", "reader")).isEqualTo(10);

    time.advance(Duration.ofDays(3));

    assertThat(passing(12, "initech", "reader")).isEqualTo(10);
  }

  private CompletableFuture<HttpResponse<String>> chat(String tenant) {
    return send(
        as(tenant, "reader", "/tenant/chat").POST(HttpRequest.BodyPublishers.ofString(PROMPT)));
  }

  /** The minute's tokens, the month's, and the calls in flight. */
  private void awaitChatUsage(String tenant, Long... used) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(registry.limiter("chat").usage(tenant).rates())
                    .extracting(Usage.Rate::used)
                    .containsExactly(used));
  }

  @Test
  void aChatStreamsAndCostsWhatItsLastPieceSays() {
    assertThat(chat("acme").join().body())
        .contains("data:", "\"text\":\" Middlemarch\"", "\"totalTokens\":16");

    awaitChatUsage("acme", 16L, 16L, 0L);
  }

  @Test
  void threeChatsHoldTheirEstimatesAndAFourthIsRefused() {
    Sinks.One<StandInModel.Piece> end = Sinks.one();
    doReturn(end.asMono().flux()).when(model).answer(PROMPT);
    List<CompletableFuture<HttpResponse<String>>> chats =
        Stream.generate(() -> chat("acme")).limit(3).toList();
    awaitChatUsage("acme", 3033L, 3033L, 3L);

    assertThat(chat("acme").join().statusCode()).isEqualTo(429);
    end.tryEmitValue(new StandInModel.Piece("", 40)).orThrow();

    assertThat(chats).allMatch(chat -> chat.join().statusCode() == 200);
    awaitChatUsage("acme", 120L, 120L, 0L);
  }
}
