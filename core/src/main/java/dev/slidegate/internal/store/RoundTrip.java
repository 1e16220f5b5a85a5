package dev.slidegate.internal.store;

import java.util.ArrayList;
import java.util.List;

/** What one call has to ask of shared stores. Each store gets its requests together. */
public final class RoundTrip {
  private List<Leg<?>> legs = List.of();

  /** A shared store. */
  public interface Destination<R> {
    /**
     * Sends one call's requests, and does not block.
     *
     * @param alone whether the call asks no other store
     */
    void send(List<R> requests, boolean alone);
  }

  private record Leg<R>(Destination<R> destination, List<R> requests) {
    void send(boolean alone) {
      destination.send(requests, alone);
    }
  }

  @SuppressWarnings("unchecked") // One destination has one type of request.
  public <R> void add(Destination<R> destination, R request) {
    for (Leg<?> leg : legs) {
      if (leg.destination.equals(destination)) {
        ((Leg<R>) leg).requests.add(request);
        return;
      }
    }
    legs = new ArrayList<>(legs);
    legs.add(new Leg<>(destination, new ArrayList<>(List.of(request))));
  }

  public void send() {
    legs.forEach(leg -> leg.send(legs.size() == 1));
  }
}
