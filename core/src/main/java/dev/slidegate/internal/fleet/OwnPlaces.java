package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.OpenCall;
import dev.slidegate.internal.store.RoundTrip;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides under an adaptive limit, whose places are this instance's own while its rates are the
 * fleet's. The place is taken last, since a request for the rates is never answered if another
 * policy refuses the call first.
 */
final class OwnPlaces {
  private final Store fleet;
  private final MemoryStore local;

  OwnPlaces(Store fleet, MemoryStore local) {
    this.fleet = fleet;
    this.local = local;
  }

  CompletableFuture<StoreDecision> decide(StoreRequest request, RoundTrip trip) {
    Limit rates = request.limit().withoutPlaces();
    if (!rates.counts()) {
      return CompletableFuture.completedFuture(local.decide(request));
    }
    StoreDecision free = local.decide(request.forPlace().asProbe());
    return free.allowed()
        ? fleet
            .decide(request.under(rates), trip)
            .thenApply(
                byRates ->
                    byRates.and(byRates.allowed() ? take(request, byRates) : free, request.limit()))
        : CompletableFuture.completedFuture(
            local.probe(request.key(), rates, 0, 0).and(free, request.limit()));
  }

  private StoreDecision take(StoreRequest request, StoreDecision byRates) {
    StoreDecision place = local.decide(request.forPlace());
    OpenCall unsettled = byRates.openCall();
    OpenCall held = place.openCall();
    if (!place.allowed()) {
      byRates.giveBack(request.cost());
      if (unsettled != null) {
        unsettled.end(true);
      }
    } else if (unsettled != null && held != null) {
      unsettled.atEnd(() -> held.end(false));
    }
    return place;
  }

  @Nullable StoreDecision knownRefusal(StoreRequest request) {
    Limit rates = request.limit().withoutPlaces();
    StoreDecision known = rates.counts() ? fleet.knownRefusal(request.under(rates)) : null;
    StoreDecision both =
        (known != null ? known : local.probe(request.key(), rates, 0, 0))
            .and(local.decide(request.forPlace().asProbe()), request.limit());
    return both.allowed() ? null : both;
  }

  CompletableFuture<KeyUsage> usage(String key, Limit limit) {
    Limit rates = limit.withoutPlaces();
    CompletableFuture<KeyUsage> places =
        local.usage(key, limit.with(List.of(), limit.concurrent()));
    return rates.counts() || rates.billing() != null
        ? fleet.usage(key, rates).thenCombine(places, KeyUsage::and)
        : places;
  }
}
