package dev.slidegate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Policies;
import dev.slidegate.support.App;
import dev.slidegate.support.Child;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Ever-new keys under every feature, on a heap of 256 MB. {@code -Dslidegate.soak=PT10M} makes it a
 * long run, with a round every few seconds. The short one has an eighth of the keys and of the
 * budget.
 */
class EverNewKeysTest {
  private static final String POLICIES =
      """
      slidegate.policies.api.paths=/**
      slidegate.policies.api.key=header:X-Key
      slidegate.policies.api.limit=5/1m, 10/month, 2 concurrent
      slidegate.policies.api.notify-at=10%, 100%
      slidegate.policies.plans.limit=1/1h, 3 per calendar day
      slidegate.policies.plans.limit-from=#key.endsWith('7') ? (#key.length() + ' per calendar day') : null
      slidegate.policies.plans.tier=#key.endsWith('1') ? 'pro' : null
      slidegate.policies.plans.tiers.pro=9/1d
      slidegate.policies.plans.zone=#key.endsWith('3') ? 'Asia/Tokyo' : null
      slidegate.policies.plans.notify-at=30%
      slidegate.policies.login.limit=1/1d
      slidegate.policies.login.algorithm=sliding-log
      slidegate.policies.login.ban-after=2/1h
      slidegate.policies.login.ban-for=12h
      slidegate.policies.tokens.limit=1000/1d, 1 concurrent
      slidegate.policies.tokens.algorithm=token-bucket
      slidegate.policies.tokens.notify-at=80%
      slidegate.policies.paced.limit=1/1h
      slidegate.policies.paced.algorithm=leaky-bucket
      slidegate.policies.paced.max-wait=2h
      slidegate.policies.trial.limit=1/1d
      slidegate.policies.trial.algorithm=fixed-window
      slidegate.policies.trial.mode=shadow
      slidegate.policies.quota.limit=100/month
      slidegate.policies.fair.limit=100000/1d, 50 concurrent
      slidegate.policies.fair.share-by=header:X-Tenant
      slidegate.policies.turns.limit=1/1h
      slidegate.policies.turns.max-wait=2h
      slidegate.policies.turns.share-by=header:X-Tenant
      slidegate.policies.adaptive.limit=5..200 concurrent
      logging.level.root=error
      """;

  @Test
  void theHeapAndTheDirectoryStayFlat(@TempDir Path path) {
    try (Child child = new Child(List.of("-Xmx256m", Soak.class.getName(), path.toString()))) {
      assertThat(child.tell(System.getProperty("slidegate.soak", "PT0S")).answer())
          .isEqualTo("flat");
    }
  }

  static final class Soak {

    private static final Duration ROUND = Duration.ofHours(6);

    /** By then the tables are full, and the first days have expired. */
    private static final int WARM_UP_ROUNDS = 12;

    private final App app;
    private final Path directory;
    private final Duration length;
    private final int scale;
    private int keys;

    private Soak(Path directory, Duration length) {
      this.length = length;
      this.scale = length.isZero() ? 1 : 8;
      this.directory = directory;
      this.app =
          new App(
              POLICIES
                  + "slidegate.data-directory="
                  + directory
                  + "\nslidegate.max-memory="
                  + 6400 * scale
                  + "KB");
    }

    public static void main(String[] arguments) {
      Child.obey(order -> new Soak(Path.of(arguments[0]), Duration.parse(order[0])).run());
    }

    private String run() {
      IntStream.range(0, WARM_UP_ROUNDS).forEach(round -> round());
      List<Long> heaps = new ArrayList<>();
      long mostOnDisk = 0;
      for (long startNanos = System.nanoTime();
          heaps.size() < 8 || System.nanoTime() - startNanos < length.toNanos(); ) {
        round();
        System.gc();
        heaps.add(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10);
        mostOnDisk =
            Math.max(
                mostOnDisk,
                Stream.of(directory.toFile().listFiles()).mapToLong(File::length).sum() >> 10);
        LockSupport.parkNanos(length.toNanos() / 200);
      }
      long early = Collections.max(heaps.subList(0, heaps.size() / 2));
      long late = Collections.max(heaps.subList(heaps.size() / 2, heaps.size()));
      String figures =
          "%d keys; KB of heap %s; at most %d KB on disk".formatted(keys, heaps, mostOnDisk);
      System.out.println(figures);
      Policies policies = app.bean(Registry.class).catalogue();
      boolean flooded = policies.all().stream().anyMatch(policy -> policy.local().overflows() > 0);
      return flooded
              && policies.directory().isKeeping()
              && late < 1.04 * early
              && mostOnDisk < 20_000L * scale
          ? "flat"
          : figures;
    }

    private void round() {
      for (int end = keys + 1250 * scale; keys < end; keys++) {
        String key = "key-" + keys;
        app.limiter("quota").tryAcquire(key);
        app.limiter("plans").tryAcquire(key);
        app.limiter("tokens").tryReserve(key, 500).settle(keys % 1000);
        app.limiter("api").tryReserve(key, 1).close();
        app.limiter("fair")
            .share(key, 1 + keys % 100)
            .tryReserve(keys % 2 == 0 ? "global" : key, 1)
            .close();
        app.limiter("adaptive").tryReserve(key, 1).close();
        for (int call = 0; call <= keys % 3; call++) {
          app.limiter("login").tryAcquire(key);
          app.limiter("trial").tryAcquire(key);
        }
        if (keys % 200 == 0) {
          assertThat(app.status("/", "X-Key", "web-" + key)).isIn(404, 429);
          app.limiter("plans").override(key, "7/1d", ROUND);
          app.limiter("quota").pause(key, ROUND);
          IntStream.range(0, 3)
              .forEach(
                  call -> {
                    var unused = app.limiter("paced").acquireAsync(key);
                    var unusedToo = app.limiter("turns").share(key + "-" + call).acquireAsync(key);
                  });
        }
      }
      app.time.advance(ROUND);
      app.bean(Registry.class).catalogue().all().forEach(policy -> policy.store().sweep());
    }
  }
}
