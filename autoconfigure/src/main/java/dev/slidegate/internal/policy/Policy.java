package dev.slidegate.internal.policy;

import dev.slidegate.Reason;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreStatistics;
import dev.slidegate.internal.waiting.WaitQueues;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;

/** One running policy: its present settings, its store, its queues and its counts. */
public final class Policy {
  /** Past this many asynchronous calls on their way to a remote store, the next is held up. */
  public static final int MAX_IN_TRANSIT = 10_000;

  private final PolicySettings configured;
  private final Store store;
  private final StoreStatistics statistics;
  private final Counts counts;
  private final MostRefused mostRefused;
  private final WaitQueues queues;
  private final UnfinishedCalls unfinished = new UnfinishedCalls();
  private final Semaphore inTransit = new Semaphore(MAX_IN_TRANSIT);
  private volatile PolicySettings settings;
  private volatile boolean someKeysSecret;

  Policy(
      PolicySettings configured,
      Store store,
      StoreStatistics statistics,
      Counts counts,
      MostRefused mostRefused,
      WaitQueues queues) {
    this.configured = configured;
    this.settings = configured;
    this.store = store;
    this.statistics = statistics;
    this.counts = counts;
    this.mostRefused = mostRefused;
    this.queues = queues;
  }

  public String name() {
    return configured.name();
  }

  /** The settings that apply now. */
  public PolicySettings settings() {
    return settings;
  }

  /** The settings before any live change. */
  public PolicySettings configured() {
    return configured;
  }

  /** The one way to change a policy. It applies at once, to waiters too, and keeps the counts. */
  public synchronized void change(UnaryOperator<PolicySettings> change) {
    settings = change.apply(settings);
    queues.wakeAll();
  }

  public Store store() {
    return store;
  }

  public boolean isRemote() {
    return store instanceof RemoteStore;
  }

  public StoreStatistics statistics() {
    return statistics;
  }

  public Counts counts() {
    return counts;
  }

  public MostRefused mostRefused() {
    return mostRefused;
  }

  public WaitQueues queues() {
    return queues;
  }

  public int waiting() {
    return queues.waiting();
  }

  public UnfinishedCalls unfinished() {
    return unfinished;
  }

  public Semaphore inTransit() {
    return inTransit;
  }

  /** Whether some annotation counts secret keys here, whatever the policy's own key is. */
  public boolean hasSecretKeys() {
    return someKeysSecret;
  }

  public void noteSecretKeys() {
    someKeysSecret = true;
  }

  public void reset(String key) {
    store.reset(key);
    queues.wake(key);
  }

  void resetAll() {
    store.resetAll();
    queues.wakeAll();
  }

  /** Counts a call's final decision. */
  public void count(StoreDecision decision, boolean shadow, String key, boolean secretKey) {
    Reason reason = decision.reason();
    if (reason == null) {
      counts.countAdmission();
      return;
    }
    if (shadow) {
      counts.countShadowRejection();
      counts.countAdmission();
    } else {
      counts.rejectionsFor(reason).increment();
    }
    mostRefused.record(key, secretKey);
  }
}
