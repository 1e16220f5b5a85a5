package dev.slidegate.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slidegate.support.App;
import dev.slidegate.support.Ledger;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletContext;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.mock.web.MockFilterChain;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

/**
 * Eight days of a real server's traffic, sent through the filter. The log is not in the project.
 */
class AccessLogReplayTest {
  private static final Path LOG = Path.of("../../shared/data/access.log");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.ENGLISH);

  /** Policies in shadow mode decide each request independently, so one pass serves them all. */
  @Test
  void isRefusedAsABruteForceCountSays() throws Exception {
    assumeTrue(Files.exists(LOG), LOG + " is absent");
    Map<String, Integer> expected =
        Map.of(
            "sliding-window.10/60s",
            4023,
            "sliding-log.10/60s",
            4023,
            "fixed-window.10/60s",
            3655,
            "sliding-window.5/10s",
            1925,
            "sliding-log.5/10s",
            1925,
            "fixed-window.5/10s",
            1507);
    String shadows =
        expected.keySet().stream()
            .map(name -> policy(name, "shadow"))
            .collect(Collectors.joining());
    try (App app = new App(shadows)) {
      replay(app, (client, allowed) -> assertThat(allowed).isTrue());

      expected.forEach(
          (name, refusals) ->
              assertThat(app.meter("shadow.rejections", nameOf(name)))
                  .as(name)
                  .isEqualTo((double) refusals));
    }
  }

  @Test
  void keepsBothHalvesOfThePromiseWhereCallsAreMerged() throws Exception {
    assumeTrue(Files.exists(LOG), LOG + " is absent");
    Map<String, Ledger> ledgers = new HashMap<>();
    long windowNanos = Duration.ofMinutes(10).toNanos();
    try (App app = new App(policy("sliding-window.100/10m", "enforce"))) {
      replay(
          app,
          (client, allowed) -> {
            Ledger ledger = ledgers.computeIfAbsent(client, unused -> new Ledger());
            if (allowed) {
              ledger.add(app.time.nanos(), 1);
              assertThat(ledger.inLast(windowNanos, app.time.nanos())).isLessThanOrEqualTo(100);
            } else {
              assertThat(ledger.inLast(windowNanos + windowNanos / 20, app.time.nanos()))
                  .isGreaterThanOrEqualTo(100);
            }
          });

      assertThat(app.meter("rejections", nameOf("sliding-window.100/10m"))).isGreaterThan(100);
    }
  }

  private static void replay(App app, BiConsumer<String, Boolean> answers) throws Exception {
    Filter filter =
        app.context.getBean("slidegateFilter", FilterRegistrationBean.class).getFilter();
    ServletContext servlets = app.bean(ServletContext.class);
    for (String line : Files.readAllLines(LOG, StandardCharsets.ISO_8859_1)) {
      String client = line.substring(0, line.indexOf(' '));
      Instant at =
          OffsetDateTime.parse(line.substring(line.indexOf('[') + 1, line.indexOf(']')), TIME)
              .toInstant();
      app.time.advance(Duration.between(Instant.EPOCH.plusNanos(app.time.nanos()), at));
      MockHttpServletRequest request = new MockHttpServletRequest(servlets, "GET", "/replay");
      request.setServletPath("/replay");
      request.addHeader("X-Client", client);
      MockHttpServletResponse response = new MockHttpServletResponse();
      filter.doFilter(request, response, new MockFilterChain());
      int status = response.getStatus();
      assertThat(status).isIn(200, 429);
      answers.accept(client, status == 200);
    }
  }

  private static String policy(String algorithmAndLimit, String mode) {
    String[] parts = algorithmAndLimit.split("\\.", 2);
    return Stream.of(
            "paths=/replay",
            "key=header:X-Client",
            "algorithm=" + parts[0],
            "limit=" + parts[1],
            "mode=" + mode)
        .map(setting -> "slidegate.policies." + nameOf(algorithmAndLimit) + "." + setting + "\n")
        .collect(Collectors.joining());
  }

  private static String nameOf(String algorithmAndLimit) {
    return algorithmAndLimit.replaceAll("[./]", "");
  }
}
