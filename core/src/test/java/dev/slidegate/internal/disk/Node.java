package dev.slidegate.internal.disk;

import dev.slidegate.RateLimiter;
import dev.slidegate.TimeSource;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.waiting.WaitSettings;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** One run of an application on a data directory, without Spring. */
final class Node implements AutoCloseable {
  final Queue<Object> events = new ConcurrentLinkedQueue<>();
  final DataDirectory directory;
  final Registry registry;

  Node(Path path, TimeSource time) {
    directory = DataDirectory.at(path, time);
    registry = Rig.registry(directory, Fleets.NONE, events::add, MemoryBudget.defaultBytes());
  }

  Limiter limiter(String limit) {
    return limiter("api", Algorithm.SLIDING_WINDOW, limit);
  }

  Limiter limiter(String name, Algorithm algorithm, String limit) {
    return limiter(name, algorithm, limit, PerKeySettings.DEFAULT, Integer.MAX_VALUE);
  }

  Limiter limiter(
      String name, Algorithm algorithm, String limit, PerKeySettings perKey, int maxKeys) {
    AlgorithmSettings counting = AlgorithmSettings.of(algorithm);
    return registry.add(
        new PolicySettings(
            name,
            counting,
            counting.limit(name, limit),
            Tiers.NONE,
            Mode.ENFORCE,
            WaitSettings.DEFAULT,
            new Storage(StoreKind.MEMORY, maxKeys, OnStoreFailure.SHARE, 0),
            perKey),
        unused -> new PlainKeys());
  }

  /** What a key has used of its longest rate. */
  static long used(RateLimiter limiter, String key) {
    List<Usage.Rate> rates = limiter.usage(key).rates();
    return rates.get(rates.size() - 1).used();
  }

  /** The log's files, oldest first. */
  static List<Path> logFiles(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(".data")).sorted().toList();
    }
  }

  static long size(Path directory) throws IOException {
    return logFiles(directory).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  /** The command for a class's main method in a JVM of its own. */
  static List<String> java(Class<?> main, String... arguments) {
    return Stream.concat(
            Stream.of(
                ProcessHandle.current().info().command().orElseThrow(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()),
            Stream.of(arguments))
        .toList();
  }

  @Override
  public void close() {
    registry.close();
  }
}
