package dev.slidegate.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.figures.Series;
import dev.slidegate.internal.figures.Tally;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicyFigures;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.table.LocalState;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/** All that a shared store must keep, as one suite. */
public abstract class BackendLaws {
  /** A connection that all tests may share. */
  protected abstract Connection connection();

  protected abstract OutageLaws.Server server();

  /** Whether to replay every recorded trace, each of which is 30,000 round trips in a row. */
  protected boolean isThorough() {
    return Boolean.getBoolean("store.thorough");
  }

  protected boolean replaysFirstTrace() {
    return true;
  }

  /** Whether to write 20,000 rows of the shared tables, one after the other. */
  protected boolean fillsTables() {
    return isThorough();
  }

  protected int seeds() {
    return 3;
  }

  /** Tables are read four times a second, so only the laws about them get shared ones. */
  private Rig rig(boolean sharedTables) {
    ManualTimeSource time = new ManualTimeSource();
    return sharedTables
        ? new Rig(time, connection())
        : new Rig(
            time,
            connection().backend().kind(),
            (kind, policy, clock) ->
                new Fleet(connection(), new StoreClock(time, time), new LocalState(time)));
  }

  @Nested
  class Counting extends StoreLaws {
    @Override
    protected Rig newRig() {
      return rig(false);
    }

    @Override
    protected long tickNanos() {
      return 1000;
    }

    @Override
    protected int seeds() {
      return 2 * BackendLaws.this.seeds();
    }

    @AfterEach
    void theStoreMadeEveryDecision() {
      rig.assertNoFailures();
    }
  }

  @Nested
  class Metering extends MeteredLaws {
    @Override
    protected Rig newRig() {
      return rig(false);
    }

    @Override
    protected int seeds() {
      return BackendLaws.this.seeds();
    }

    @BeforeEach
    void skipFurtherReplays(TestInfo test) {
      boolean replay =
          test.getTestMethod()
              .orElseThrow()
              .getName()
              .matches("anHourOfRealCalls.*|eightDays.*|noMinuteOfThoseCalls.*");
      assumeTrue(
          !replay
              || (replaysFirstTrace() && test.getDisplayName().startsWith("[1]"))
              || isThorough(),
          "Set -Dstore.thorough=true for this replay");
    }

    @AfterEach
    void theStoreMadeEveryDecision() {
      rig.assertNoFailures();
    }
  }

  @Nested
  class KeyLimits extends KeyLimitLaws {
    @Override
    protected Rig newRig() {
      return rig(true);
    }

    @Override
    protected int seeds() {
      return BackendLaws.this.seeds() + 1;
    }

    @BeforeEach
    void skipFullTables(TestInfo test) {
      assumeTrue(
          fillsTables() || !test.getDisplayName().startsWith("aPolicyHoldsTenThousand"),
          "Set -Dstore.thorough=true for this test");
    }

    @AfterEach
    void theStoreMadeEveryDecision() {
      rig.assertNoFailures();
    }
  }

  @Nested
  class Notifying extends ThresholdLaws {
    @Override
    protected Rig newRig() {
      return rig(false);
    }

    @AfterEach
    void theStoreMadeEveryDecision() {
      rig.assertNoFailures();
    }
  }

  @Nested
  class Sharing extends ShareLaws {
    @Override
    protected Rig newRig() {
      return rig(false);
    }

    @AfterEach
    void theStoreMadeEveryDecision() {
      rig.assertNoFailures();
    }
  }

  @Nested
  class Outages extends OutageLaws {
    @Override
    protected Server newServer() {
      return server();
    }
  }

  @Test
  void aPastMinuteOfTwoInstancesReachesALaterOneAsOneRow() {
    ManualTimeSource time = new ManualTimeSource();
    try (Rig one = new Rig(time, connection());
        Rig other = new Rig(time, connection())) {
      PolicySettings settings = one.limiter(Algorithm.SLIDING_WINDOW, "2/1h").policy().settings();
      other.registry.add(settings, unused -> new PlainKeys());
      List<Rig> both = List.of(one, other);
      both.forEach(rig -> Rig.admitted(rig.registry.limiter(settings.name()), 5));
      time.advance(Duration.ofMinutes(10));

      try (Rig later = new Rig(time, connection())) {
        Policy policy = later.registry.add(settings, unused -> new PlainKeys()).policy();
        await()
            .atMost(Duration.ofMinutes(1))
            .untilAsserted(
                () -> {
                  for (Rig rig : List.of(one, other, later)) {
                    Policy own = rig.registry.limiter(settings.name()).policy();
                    rig.registry.catalogue().publishSoon(own);
                    own.whenFresh().join();
                  }
                  Tally minute =
                      later
                          .registry
                          .catalogue()
                          .figures(policy)
                          .view()
                          .history(PolicyFigures.nameOf(policy), 60)
                          .get(0L);
                  assertThat(minute).isNotNull();
                  assertThat(minute.steps()).isOne();
                  assertThat(minute.value(Series.REJECTIONS))
                      .isEqualTo(8)
                      .isEqualTo(minute.keys().get(0).refusals());
                });
      }
    }
  }
}
