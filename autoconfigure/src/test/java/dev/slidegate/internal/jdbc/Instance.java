package dev.slidegate.internal.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** One application's connection to a database, without Spring. */
final class Instance implements AutoCloseable {
  /** So that no test falls back by chance. */
  static final Duration PATIENT = Duration.ofSeconds(30);

  final JdbcBackend database;
  final Connection connection;
  private final HikariDataSource pool = new HikariDataSource();
  private final List<Registry> registries = new ArrayList<>();

  Instance(String url, String tablePrefix) {
    this(url, tablePrefix, PATIENT);
  }

  Instance(String url, String tablePrefix, Duration timeout) {
    pool.setJdbcUrl(url);
    pool.setUsername(DatabaseServer.USER);
    pool.setPassword("");
    database =
        new JdbcBackend(
            pool, false, new JdbcBackend.Options("app", tablePrefix, true), Backend.LEASE);
    connection = new Connection(database, timeout);
  }

  /** Tables that no other test uses. */
  static String newTables() {
    return "t" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + "_";
  }

  /** It denies in an outage, and follows the database's clock. */
  Limiter limiter(String policy, String limit) {
    return limiter(
        null, policy, limit, new Storage(StoreKind.JDBC, 100_000, OnStoreFailure.DENY, 0));
  }

  /** With credits and a history. */
  Limiter billed(ManualTimeSource time, String policy, String limit) {
    return limiter(
        time,
        policy,
        limit,
        new Storage(StoreKind.JDBC, 100_000, OnStoreFailure.SHARE, 0, true, 400));
  }

  Limiter limiter(ManualTimeSource time, String policy, String limit, Storage storage) {
    Registry registry =
        Rig.registry(
            time == null ? Clocks.system() : time,
            (kind, name, clock) ->
                Fleet.join(
                    connection, time == null ? StoreClock.OWN : new StoreClock(time, time), clock),
            MemoryBudget.defaultBytes());
    registries.add(registry);
    PolicySettings plain = PolicySettings.plain(policy, limit, StoreKind.JDBC);
    return registry.add(
        new PolicySettings(
            policy,
            plain.algorithm(),
            plain.limit(),
            plain.tiers(),
            plain.mode(),
            plain.waiting(),
            storage,
            plain.perKey()),
        unused -> new PlainKeys());
  }

  Admitter admitter() {
    return registries.get(0).admitter();
  }

  void resetAll() {
    registries.forEach(Registry::resetAll);
  }

  @Override
  public void close() {
    registries.forEach(Registry::close);
    connection.close();
    database.close();
    pool.close();
  }
}
