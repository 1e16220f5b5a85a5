package dev.slidegate.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.http.RequestState;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.support.App;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.mock.web.MockAsyncContext;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Tomcat drops a few of the streams whose client left, and tells no listener. */
class LostClientsTest {
  private static final int CLIENTS = Integer.getInteger("clients", 300);

  @RestController
  static class Api {
    @GetMapping(path = "/events", produces = "text/event-stream")
    Flux<String> events() {
      return Flux.interval(Duration.ZERO, Duration.ofMillis(2))
          .onBackpressureDrop()
          .map(String::valueOf);
    }
  }

  @Test
  void everyPlaceIsFreeWithinAMinute() {
    try (App app =
        new App(
            """
            logging.level.root=off
            slidegate.policies.streams.paths=/events
            slidegate.policies.streams.limit=100000 concurrent
            slidegate.policies.streams.key=global
            """,
            Api.class)) {
      Flux.range(0, CLIENTS)
          .flatMap(
              client ->
                  Mono.fromCallable(
                          () -> {
                            try (Socket socket = app.open("GET /events")) {
                              socket.setSoLinger(client % 2 == 0, 0);
                              return socket.getInputStream().read();
                            }
                          })
                      .subscribeOn(Schedulers.boundedElastic()),
              16)
          .blockLast();

      await()
          .atMost(Duration.ofSeconds(30))
          .until(
              () -> {
                app.time.advance(Duration.ofSeconds(1));
                return app.meter("in.flight", "streams") == 0;
              });
    }
  }

  @Test
  void aRequestThatIsRecycledWithoutAWordEndsAndALiveOneGoesOn() {
    AtomicBoolean recycled = new AtomicBoolean();
    MockHttpServletResponse response = new MockHttpServletResponse();
    MockHttpServletRequest request = new MockHttpServletRequest();
    request.setAsyncStarted(true);
    request.setAsyncContext(
        new MockAsyncContext(request, response) {
          @Override
          public long getTimeout() {
            if (recycled.get()) {
              throw new IllegalStateException("The request has completed processing");
            }
            return 0;
          }
        });
    RequestState state = new RequestState();
    state.enterFilter(null);
    List<Ending> endings = new CopyOnWriteArrayList<>();
    state.onEnd(endings::add);
    ManualTimeSource time = new ManualTimeSource();
    try (Timer timer = new Timer(time)) {
      RequestEnd.await(request, response, state, null, timer);
      time.advance(Duration.ofMinutes(5));
      assertThat(endings).isEmpty();
      recycled.set(true);
      time.advance(Duration.ofSeconds(11));
      assertThat(endings)
          .singleElement()
          .extracting(Ending::exception)
          .isInstanceOf(CancellationException.class);
    }
  }
}
