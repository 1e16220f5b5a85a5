package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.support.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.util.FileSystemUtils;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.SafeEncoder;

/** A server process of the test's own, on a free loopback port. */
public final class RedisServer implements AutoCloseable {
  static final String PROGRAM = System.getProperty("redis.server", "redis-server");

  /** What the released manual asks for, on the prefix "app". */
  public static final String RELEASED_ACL =
      "~app|* +@connection +select +eval +evalsha +time +get +set +unlink +scan +pexpire +zadd +zrem +zrange +zrank +zrangebylex +zlexcount +zremrangebylex";

  /** Whether the checks run that take minutes, or need a machine with nothing else to do. */
  static final boolean THOROUGH = Boolean.getBoolean("redis.thorough");

  public static final String HOST = "127.0.0.1";

  public final int port = Programs.freePort();
  private final Path directory;
  private final boolean sentinel;
  private Process process;

  /** Takes lines of a configuration file, and starts nothing yet. */
  public RedisServer(String... settings) {
    sentinel = Arrays.stream(settings).anyMatch(line -> line.startsWith("sentinel"));
    List<String> lines = new ArrayList<>(List.of("bind " + HOST, "port " + port));
    if (!sentinel) {
      lines.addAll(List.of("save \"\"", "repl-diskless-sync-delay 0"));
    }
    lines.addAll(List.of(settings));
    try {
      directory = Files.createTempDirectory("slidegate-redis");
      Files.write(directory.resolve("redis.conf"), lines);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static ConditionFactory soon() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(60));
  }

  public RedisServer start() {
    Path log = directory.resolve("log");
    List<String> command =
        new ArrayList<>(List.of(PROGRAM, directory.resolve("redis.conf").toString()));
    if (sentinel) {
      command.add("--sentinel");
    }
    try {
      process =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    soon()
        .untilAsserted(
            () -> assertThat(Files.readString(log)).containsAnyOf("Ready to accept", "+monitor"));
    return this;
  }

  public void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  public void freeze() {
    signal(process, "STOP");
  }

  public void thaw() {
    signal(process, "CONT");
  }

  static void signal(Process process, String name) {
    try {
      Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
      assertThat(kill.onExit().join().exitValue()).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public <T> T with(Function<Jedis, T> work) {
    try (Jedis jedis = new Jedis(HOST, port, 30_000)) {
      return work.apply(jedis);
    }
  }

  /** Runs a command whose words hold no spaces, and returns its reply as text. */
  public String call(String command) {
    String[] words = command.split(" ", -1);
    String[] arguments = Arrays.copyOfRange(words, 1, words.length);
    return String.valueOf(
        SafeEncoder.encodeObject(
            with(jedis -> jedis.sendCommand(() -> SafeEncoder.encode(words[0]), arguments))));
  }

  /** How often these commands ran since {@code CONFIG RESETSTAT}, in scripts too. */
  public long calls(String commandPattern) {
    return Pattern.compile("cmdstat_(?:" + commandPattern + "):calls=(\\d+)")
        .matcher(call("INFO commandstats"))
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }

  public Set<String> keys(String pattern) {
    return with(jedis -> jedis.keys(pattern));
  }

  public RedisStandaloneConfiguration configuration() {
    return new RedisStandaloneConfiguration(HOST, port);
  }

  /** Makes a user with the password "pw". */
  RedisStandaloneConfiguration user(String name, String permissions) {
    call("ACL SETUSER " + name + " reset on >pw " + permissions);
    RedisStandaloneConfiguration configuration = configuration();
    configuration.setUsername(name);
    configuration.setPassword("pw");
    return configuration;
  }

  public String address() {
    return HOST + ":" + port;
  }

  public String properties() {
    return "spring.data.redis.host=" + HOST + "\nspring.data.redis.port=" + port + "\n";
  }

  @Override
  public void close() {
    kill();
    FileSystemUtils.deleteRecursively(directory.toFile());
  }
}
