package dev.slidegate.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;

import dev.slidegate.ManualTimeSource;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest
@ActiveProfiles("orders")
@Import(ManualTimeSource.class)
@DirtiesContext
class OrderConsumerTest {
  @Autowired JmsTemplate broker;
  @Autowired ManualTimeSource time;
  @Autowired MeterRegistry meters;
  @MockitoBean Warehouse warehouse;

  @Test
  void drainsTheBrokerAtFiveASecondAndLosesNothing() {
    List<String> shipped = new CopyOnWriteArrayList<>();
    doAnswer(call -> shipped.add(call.getArgument(0) + " at " + time.nanos() / 1_000_000))
        .when(warehouse)
        .ship(any());
    IntStream.range(0, 12).forEach(order -> broker.convertAndSend("orders", "order " + order));

    for (int order = 1; order < 12; order++) {
      await()
          .pollInterval(Duration.ofMillis(5))
          .until(
              () ->
                  meters.get("slidegate.queue.waiting").tag("policy", "warehouse").gauge().value()
                      == 1);
      time.advance(Duration.ofMillis(200));
      int expected = order + 1;
      await().pollInterval(Duration.ofMillis(5)).until(() -> shipped.size() == expected);
    }

    assertThat(shipped)
        .isEqualTo(
            IntStream.range(0, 12)
                .mapToObj(order -> "order " + order + " at " + order * 200)
                .toList());
  }
}
