package dev.slidegate.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.WindowRegistry;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

/**
 * A slice applies the limits by itself. It starts although the beans of other policies are absent.
 */
@WebMvcTest(CatalogController.class)
@Import(ManualTimeSource.class)
class CatalogSliceTest {
  @MockitoBean(name = "basicLogins")
  BasicLogins askedOnEveryPath;

  @Autowired MockMvcTester mvc;
  @Autowired WindowRegistry registry;
  @Autowired ManualTimeSource time;

  @BeforeEach
  void forgetEarlierTests() {
    registry.resetAll();
  }

  @RepeatedTest(2)
  void theSixthSuggestionInAMinuteIsRefused() {
    for (int call = 0; call < 5; call++) {
      assertThat(mvc.get().uri("/api/suggestion")).hasStatusOk();
    }
    assertThat(mvc.get().uri("/api/suggestion")).hasStatus(429);

    time.advance(Duration.ofMinutes(1));
    assertThat(mvc.get().uri("/api/suggestion")).hasStatusOk();
  }

  @Test
  void theFilterAppliesToo() {
    registry.limiter("api").acquire("127.0.0.1", 100);

    assertThat(mvc.get().uri("/api/books")).hasStatus(429);
  }
}
