package dev.slidegate.internal.actuate;

import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.store.StoreDecision;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the next call with one key would meet, and the label by which listings show that key. */
record KeyReading(String label, StoreDecision decision) {
  /** An address may have been counted in several forms. The fullest explains a refusal. */
  static KeyReading of(Limiter limiter, String key) {
    KeyReading fullest =
        Stream.concat(Stream.of(limiter.counted(key)), limiter.keys().countedAnywhere(key).stream())
            .distinct()
            .map(
                form ->
                    new KeyReading(limiter.labelled(form).label(), limiter.inspect(form).next()))
            .min(Comparator.comparingLong(reading -> reading.decision.remaining()))
            .orElseThrow();
    if (fullest.decision.reason() == Reason.STORE || !limiter.policy().store().isAvailable()) {
      throw new StoreFailure("The key cannot be read, because its store does not answer.");
    }
    return fullest;
  }

  /** Null if the key is unlimited. */
  @Nullable Long remaining() {
    return decision.rates().isUnlimited() ? null : decision.remaining();
  }

  /** Rounded up to a millisecond. Null if no wait would help, as under a limit of 0. */
  @Nullable Double retryAfterSeconds() {
    return decision.reason() == Reason.COST
        ? null
        : Math.ceil(decision.retryAfterNanos() / 1e6) / 1e3;
  }
}
