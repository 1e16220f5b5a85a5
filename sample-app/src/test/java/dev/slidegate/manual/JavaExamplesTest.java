package dev.slidegate.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.Permit;
import dev.slidegate.RateLimiter;
import dev.slidegate.Usage;
import dev.slidegate.WindowRegistry;
import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.ConfigDataApplicationContextInitializer;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** Runs the examples of the pages on the Java API, on each customer's limit and on metered work. */
@SpringJUnitConfig(
    classes = {
      SlidegateAutoConfiguration.class,
      ManualTimeSource.class,
      TextMessages.class,
      Crawler.class,
      Contracts.class,
      Accounts.class,
      Questions.class
    },
    initializers = ConfigDataApplicationContextInitializer.class)
@TestPropertySource(properties = "spring.config.location=classpath:manual-java.yml")
class JavaExamplesTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @Autowired WindowRegistry registry;
  @Autowired ManualTimeSource time;
  @Autowired Accounts accounts;

  @BeforeEach
  void forgetEarlierTests() {
    registry.resetAll();
  }

  @Test
  void theFourthTextMessageIsPutOff(@Autowired TextMessages messages) {
    assertThat(Stream.generate(() -> messages.send("555-0100")).limit(4))
        .containsExactly("Sent", "Sent", "Sent", "Try again in 60 minutes");
  }

  @Test
  void theThirdPageOfAHostWaitsASecond(@Autowired Crawler crawler) {
    URI page = URI.create("https://books.example/emma");
    assertThat(crawler.crawl(page)).succeedsWithin(PATIENCE);
    assertThat(crawler.crawl(page)).succeedsWithin(PATIENCE);
    CompletableFuture<String> third = crawler.crawl(page);
    assertThat(third).isNotDone();

    time.advance(Duration.ofSeconds(1));

    assertThat(third).succeedsWithin(PATIENCE).isEqualTo("The text of /emma");
  }

  @Test
  void aRaiseReplacesTheContractsMinuteAndKeepsItsMonth() {
    RateLimiter limiter = registry.limiter("accounts");
    assertThat(limits("globex")).containsExactly(100L);
    assertThat(limits("acme")).containsExactly(500L, 20000L);

    limiter.override("acme", "2000/1m", Duration.ofDays(3));
    assertThat(limits("acme")).containsExactly(2000L, 20000L);

    time.advance(Duration.ofDays(3));
    assertThat(limits("acme")).containsExactly(500L, 20000L);
  }

  private List<Long> limits(String account) {
    return accounts.usage(account).rates().stream().map(Usage.Rate::limit).toList();
  }

  @Test
  void aPausedAccountIsToldHowLongToWait() {
    RateLimiter limiter = registry.limiter("accounts");

    limiter.pause("acme", Duration.ofMinutes(10));

    assertThat(limiter.tryAcquire("acme").retryAfter()).isEqualTo(Duration.ofMinutes(10));
  }

  @Test
  void theTwentiethRefusalBans() {
    RateLimiter limiter = registry.limiter("lookup");
    for (int call = 0; call < 10 + 19; call++) {
      limiter.tryAcquire("scraper");
    }
    assertThat(limiter.usage("scraper").closedUntil()).isNull();

    limiter.tryAcquire("scraper");

    assertThat(limiter.peek("scraper").retryAfter()).isEqualTo(Duration.ofMinutes(15));
  }

  @Test
  void eachThresholdSendsAMail() {
    registry.limiter("accounts").tryAcquire("initech", 80);
    registry.limiter("accounts").tryAcquire("initech", 20);

    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(accounts.mails)
                    .containsExactly("initech has used 80%", "initech has used 100%"));
  }

  @Test
  void questionsCostTheirTokensAndFreeTheirPlaces(@Autowired Questions questions) {
    questions.ask("acme", "Why?");
    questions.askFromCode("acme", "Why not?");
    questions.payAfterwards("acme");

    assertThat(registry.limiter("tokens").usage("acme").rates())
        .extracting(Usage.Rate::window, Usage.Rate::used)
        .containsExactly(tuple("1m", 1246L), tuple("month", 1246L), tuple("concurrent", 0L));
  }

  @Test
  void reportsStartAfreshOnTheFifteenthInBerlin() {
    RateLimiter limiter = registry.limiter("reports");
    time.advanceTo(Instant.parse("2100-01-14T22:00:00Z"));
    limiter.tryAcquire("acme", 1000);

    assertThat(limiter.tryAcquire("acme").retryAfter()).isEqualTo(Duration.ofHours(1));
  }

  @Test
  void aFourthExportWaitsForAPlace() {
    RateLimiter limiter = registry.limiter("exports");
    List<Permit> running = Stream.generate(() -> limiter.reserve("acme", 1)).limit(3).toList();
    CompletableFuture<Void> fourth = limiter.reserveAsync("acme", 1).thenAccept(Permit::close);
    assertThat(fourth).isNotDone();

    running.forEach(Permit::close);

    assertThat(fourth).succeedsWithin(PATIENCE);
  }
}
