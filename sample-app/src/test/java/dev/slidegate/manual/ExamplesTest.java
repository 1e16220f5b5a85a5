package dev.slidegate.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.client.match.MockRestRequestMatchers.requestTo;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withSuccess;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withTooManyRequests;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.ConfigDataApplicationContextInitializer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;

/** Runs the examples of the pages on the annotation, on outbound calls and on Redis. */
class ExamplesTest {
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(SlidegateAutoConfiguration.class))
          .withPropertyValues("spring.config.location=classpath:manual.yml")
          .withInitializer(new ConfigDataApplicationContextInitializer())
          .withBean(ManualTimeSource.class);

  @Test
  void aTenantsEleventhReportIsPutOff() {
    runner
        .withBean(Reports.class)
        .run(
            context -> {
              Reports reports = context.getBean(Reports.class);

              assertThat(Stream.generate(() -> reports.render("acme")).limit(10))
                  .containsOnly("The report of acme");
              assertThat(reports.render("acme")).isEqualTo("Try again in 60 minutes");
              assertThat(reports.render("globex")).isEqualTo("The report of globex");
            });
  }

  @Test
  void thePartnersRetryAfterStopsTheNextRequest() {
    RestClient.Builder builder = RestClient.builder();
    MockRestServiceServer partner = MockRestServiceServer.bindTo(builder).build();
    partner
        .expect(requestTo("https://api.partner.example/prices/42"))
        .andRespond(withTooManyRequests(60));

    runner
        .withBean(RestClient.Builder.class, () -> builder)
        .withBean(Prices.class)
        .run(
            context -> {
              Prices prices = context.getBean(Prices.class);

              assertThatThrownBy(() -> prices.of("42"))
                  .isInstanceOf(HttpClientErrorException.TooManyRequests.class);
              assertThatThrownBy(() -> prices.of("42"))
                  .isInstanceOf(RateLimitExceededException.class);
              partner.verify();
            });
  }

  @Test
  void aPartnersRefusalPausesOnlyItsRoute() {
    RestClient.Builder builder = RestClient.builder().baseUrl("https://api.chat.example");
    MockRestServiceServer partner = MockRestServiceServer.bindTo(builder).build();
    partner
        .expect(requestTo("https://api.chat.example/rooms/1"))
        .andRespond(withTooManyRequests(60));
    partner.expect(requestTo("https://api.chat.example/rooms/2")).andRespond(withSuccess());

    runner
        .withBean(RestClient.Builder.class, () -> builder)
        .run(
            context -> {
              RestClient chat = context.getBean(RestClient.Builder.class).build();
              assertThatThrownBy(
                      () -> chat.get().uri("/rooms/{id}", 1).retrieve().toBodilessEntity())
                  .isInstanceOf(HttpClientErrorException.TooManyRequests.class);
              assertThatThrownBy(
                      () -> chat.get().uri("/rooms/{id}", 2).retrieve().toBodilessEntity())
                  .isInstanceOf(RateLimitExceededException.class);
              chat.post().uri("/rooms/{id}", 2).retrieve().toBodilessEntity();
              partner.verify();
            });
  }

  @Test
  void aPolicyWithPrefetchAlsoRunsInMemory() {
    runner.run(
        context -> {
          RateLimiter everyone = context.getBean(WindowRegistry.class).limiter("everyone");

          assertThat(everyone.tryAcquire("global").remaining()).isEqualTo(49_999);
        });
  }
}
