package dev.slidegate.internal.memory;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.text.Fingerprinter;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Lincheck steps through interleavings of the real table and windows, and requires each to give
 * answers that the same calls could have given one at a time. CONTRIBUTING.md has the command.
 */
public class InterleavingsCheck {
  private static final Limit LIMIT =
      AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "3/1s");
  private static final Fingerprinter PRINTS = new Fingerprinter(new byte[] {1});

  /** All in one segment, which they make resize, and each with an overflow window of its own. */
  private static final List<String> KEYS =
      IntStream.range(0, 3)
          .mapToObj(
              window ->
                  Stream.iterate("k", key -> key + window)
                      .filter(key -> PRINTS.of(key) >>> 59 == window)
                      .findFirst()
                      .orElseThrow())
          .toList();

  @ParameterizedTest
  @ValueSource(classes = {RefundsAndResets.class, Expiry.class, RoomReturning.class})
  void isLinearizable(Class<?> scenario) {
    new ModelCheckingOptions()
        .addGuarantee(
            // Lincheck cannot follow a view of a byte array, so a ring's methods are single steps.
            ManagedStrategyGuaranteeKt.forClasses(
                    KeyStatisticsCollector.class.getName(),
                    "dev.slidegate.internal.window.SlotRing")
                .allMethods()
                .ignore())
        .threads(2)
        .actorsPerThread(3)
        .actorsBefore(1)
        .actorsAfter(3)
        .iterations(40)
        .invocationsPerIteration(400)
        .check(scenario);
  }

  /** A store whose first key has two permits taken, a nanosecond apart. */
  @Param(name = "key", gen = IntGen.class, conf = "0:2")
  public abstract static class Table {
    final AtomicLong nanos = new AtomicLong();
    final MemoryStore store;
    final StoreDecision held;

    Table(int maxKeys) {
      store =
          new MemoryStore(
              new KeyTable("p", maxKeys, MemoryAccount.UNBOUNDED, nanos::get, 1, null),
              PRINTS,
              MemoryAccount.UNBOUNDED,
              nanos::get);
      held = store.takeRates(KEYS.get(0), LIMIT, 1, CallKind.INSTANT, 0);
      nanos.incrementAndGet();
      store.takeRates(KEYS.get(0), LIMIT, 1, CallKind.INSTANT, 0);
    }

    @Operation
    public long take(@Param(name = "key") int key) {
      StoreDecision decision = store.takeRates(KEYS.get(key), LIMIT, 1, CallKind.INSTANT, 0);
      return decision.allowed() ? decision.remaining() : -1;
    }

    @Operation
    public long takeFirst() {
      return take(0);
    }

    @Operation
    public long peek(@Param(name = "key") int key) {
      return store.probe(KEYS.get(key), LIMIT, 0, 1).remaining();
    }

    @Operation
    public void sweep() {
      store.sweep();
    }
  }

  public static class RefundsAndResets extends Table {
    public RefundsAndResets() {
      super(100);
    }

    @Operation(runOnce = true)
    public void giveBack() {
      held.giveBack(1);
    }

    @Operation
    public void reset() {
      store.reset(KEYS.get(0));
    }
  }

  public static class Expiry extends Table {
    public Expiry() {
      super(100);
    }

    @Operation
    public void passOneWindow() {
      nanos.addAndGet(LIMIT.rate(0).windowNanos());
    }
  }

  /** The table is full of one expired key, so a sweep makes room while others overflow. */
  public static class RoomReturning extends Table {
    public RoomReturning() {
      super(1);
      nanos.addAndGet(LIMIT.rate(0).windowNanos());
      take(1);
    }
  }
}
