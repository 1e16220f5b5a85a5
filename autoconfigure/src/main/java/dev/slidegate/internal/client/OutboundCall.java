package dev.slidegate.internal.client;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.keys.LabelledKey;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.store.Cause;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpHeaders;

/** One request to a host, with its charges worked out. */
final class OutboundCall {
  private final OutgoingExchange exchange;
  private final Charges charges;
  private final Map<Policy, Duration> maxPauses;
  private final Registry registry;

  OutboundCall(
      OutgoingExchange exchange,
      Charges charges,
      Map<Policy, Duration> maxPauses,
      Registry registry) {
    this.exchange = exchange;
    this.charges = charges;
    this.maxPauses = maxPauses;
    this.registry = registry;
  }

  Admission admit() {
    return registry.admitter().admit(charges.list());
  }

  Charges charges() {
    return charges;
  }

  /** Takes this call's charges, once their limits are looked up. */
  CompletableFuture<Admission> admitNonBlocking(Charges complete) {
    return registry.admitter().admitAsyncNonBlocking(complete.list(), null);
  }

  /** Takes the head of the answer, and pauses the call's keys if it asks for that. Never blocks. */
  void answered(Admission admission, Object response, int status, HttpHeaders headers) {
    exchange.answered(response);
    Duration stated = StatedPause.of(status, headers, Instant.now());
    for (Charge charge : admission.charges()) {
      Duration most = Objects.requireNonNull(maxPauses.get(charge.policy()));
      Duration pause = stated.compareTo(most) < 0 ? stated : most;
      if (!pause.isZero()) {
        charge
            .policy()
            .closed()
            .closeNow(new LabelledKey(charge.key(), charge.label()), Cause.PAUSED, pause.toNanos());
      }
    }
  }
}
