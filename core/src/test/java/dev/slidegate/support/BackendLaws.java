package dev.slidegate.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.table.LocalState;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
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
}
