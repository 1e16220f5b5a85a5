package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.KeyStatistics;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.time.Timing;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** Registers each policy's meters once. They read its counts, so a decision never looks one up. */
public final class PolicyMeters implements MeterBinder {
  private final Registry registry;

  public PolicyMeters(Registry registry) {
    this.registry = registry;
  }

  @Override
  public void bindTo(MeterRegistry meters) {
    registry
        .catalogue()
        .observe(
            policy ->
                new Meters(
                        policy,
                        meters,
                        new SharedSnapshot(policy.local()::snapshot, meters.config().clock()))
                    .register());
  }

  private record Meters(Policy policy, MeterRegistry meters, SharedSnapshot snapshot) {
    void register() {
      counter("admissions", "Calls let through", each -> each.counts().admissions());
      for (Cause cause : Cause.values()) {
        counter(
            "rejections",
            "Calls refused",
            each -> each.counts().rejections(cause),
            "reason",
            Names.of(cause));
      }
      counter(
          "shadow.rejections",
          "Calls that a shadow policy would have refused",
          each -> each.counts().shadowRejections());
      keyGauge(
          "queue.length",
          "Permits counted in the longest window, over all keys",
          KeyStatistics::queueLength);
      keyGauge(
          "queue.longest",
          "Permits counted in the longest window of the fullest key",
          KeyStatistics::queueLongest);
      gauge("queue.waiting", "Callers waiting now", Policy::waiting);
      gauge(
          "in.flight",
          "Calls that hold a place under a concurrent limit",
          each -> each.local().openCalls().inFlight());
      gauge(
          "concurrency.limit",
          "The present size of an adaptive concurrent limit, or 0",
          Policy::concurrencyLimit);
      fullness("median", KeyStatistics::medianFullness);
      fullness("p99", KeyStatistics::p99Fullness);
      fullness("max", KeyStatistics::maxFullness);
      timer("wait", "Time spent waiting for a turn", policy.counts().waits());
      keyGauge("keys", "Live keys", KeyStatistics::keys);
      counter(
          "keys.overflow",
          "Decisions made in an overflow window",
          each -> each.local().overflows());
      for (StoreCounts.StoreCall outcome : StoreCounts.StoreCall.values()) {
        timer(
            "store.calls",
            "Requests to the shared store",
            policy.counts().storeCalls(outcome),
            "outcome",
            Names.of(outcome));
      }
      counter(
          "store.fallbacks",
          "Decisions made by on-store-failure",
          each -> each.counts().fallbacks());
      counter(
          "events.dropped",
          "Events lost because listeners fell behind",
          each -> each.counts().droppedEvents());
    }

    private void counter(
        String name, String description, ToDoubleFunction<Policy> value, String... tags) {
      FunctionCounter.builder("slidegate." + name, policy, value)
          .description(description)
          .tag("policy", policy.name())
          .tags(tags)
          .register(meters);
    }

    private void fullness(String rank, ToDoubleFunction<KeyStatistics> value) {
      keyGauge("fullness", "The share of its limit that a live key has used", value, "rank", rank);
    }

    private void keyGauge(
        String name, String description, ToDoubleFunction<KeyStatistics> value, String... tags) {
      gauge(name, description, each -> value.applyAsDouble(snapshot.readBy(value)), tags);
    }

    private void gauge(
        String name, String description, ToDoubleFunction<Policy> value, String... tags) {
      Gauge.builder("slidegate." + name, policy, value)
          .description(description)
          .tag("policy", policy.name())
          .tags(tags)
          .register(meters);
    }

    private void timer(String name, String description, Timing timing, String... tags) {
      Timer timer =
          Timer.builder("slidegate." + name)
              .description(description)
              .tag("policy", policy.name())
              .tags(tags)
              .register(meters);
      timing.listen(nanos -> timer.record(nanos, TimeUnit.NANOSECONDS));
    }
  }
}
