package dev.slidegate.internal.client;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Charges;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpHeaders;

/** One request to a host, with its charges worked out. */
final class OutboundCall {
  /** The request as each of its policies sees it. */
  private final List<OutgoingExchange> exchanges;

  private final Charges charges;
  private final Map<Policy, Duration> maxPauses;
  private final Registry registry;

  OutboundCall(
      List<OutgoingExchange> exchanges,
      Charges charges,
      Map<Policy, Duration> maxPauses,
      Registry registry) {
    this.exchanges = exchanges;
    this.charges = charges;
    this.maxPauses = maxPauses;
    this.registry = registry;
  }

  Admission admit() {
    return Admitter.join(registry.admitter().admit(charges.list(), Await.BLOCKING, null));
  }

  Charges charges() {
    return charges;
  }

  /** Takes this call's charges, once their limits are looked up. */
  CompletableFuture<Admission> admitNonBlocking(Charges complete) {
    return registry.admitter().admit(complete.list(), Await.EVENT_LOOP, null);
  }

  /** Takes the head of the answer, and pauses the call's keys if it asks for that. Never blocks. */
  void answered(Admission admission, Object response, int status, HttpHeaders headers) {
    exchanges.forEach(exchange -> exchange.answered(response));
    Duration stated = StatedPause.of(status, headers, Instant.now());
    for (Charge charge : admission.charges()) {
      Duration most = Objects.requireNonNull(maxPauses.get(charge.policy()));
      Duration pause = stated.compareTo(most) < 0 ? stated : most;
      if (!pause.isZero()) {
        charge.pauseKey(pause.toNanos());
      }
    }
  }
}
