package dev.slidegate.internal.jdbc;

import static dev.slidegate.internal.redis.RedisServer.soon;

import com.zaxxer.hikari.HikariDataSource;
import dev.slidegate.Decision;
import dev.slidegate.Permit;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.WindowRegistry;
import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import dev.slidegate.support.Child;
import dev.slidegate.support.Race;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ClassUtils;

/** An application in a process of its own, with a pool of two connections. */
final class Member {
  static final Path TRACE = Path.of("../../shared/data/llm-trace.csv");

  private final WindowRegistry registry;
  private final DataSource pool;

  private Member(ApplicationContext context) {
    this.registry = context.getBean(WindowRegistry.class);
    this.pool = context.getBean(DataSource.class);
  }

  public static void main(String[] arguments) {
    System.setProperty("slidegate.store", "jdbc");
    System.setProperty("slidegate.jdbc.prefix", "app");
    System.setProperty("slidegate.jdbc.timeout", "10s");
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(arguments[0]);
    pool.setUsername(DatabaseServer.USER);
    pool.setMaximumPoolSize(2);
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    context.registerBean(DataSource.class, () -> pool);
    context.register(
        SlidegateAutoConfiguration.class,
        ClassUtils.resolveClassName(
            "dev.slidegate.autoconfigure.JdbcStoreAutoConfiguration", null));
    context.refresh();
    Child.obey(new Member(context)::obey);
  }

  private Object obey(String[] words) {
    RateLimiter limiter = registry.limiter(words[1]);
    String key = words[2];
    return switch (words[0]) {
      case "take" -> take(limiter, key);
      case "keys" ->
          Race.sum(
              100,
              thread ->
                  IntStream.range(0, 100)
                      .filter(call -> limiter.tryAcquire(key + (100 * call + thread)).allowed())
                      .count());
      case "fill" ->
          Race.sum(
              8,
              thread ->
                  Stream.generate(() -> patiently(limiter, key))
                      .takeWhile(Decision::allowed)
                      .count());
      case "exhausted" -> withExhaustedPool(limiter, key);
      case "rollback" ->
          new TransactionTemplate(new DataSourceTransactionManager(pool))
              .execute(
                  status -> {
                    status.setRollbackOnly();
                    return IntStream.range(0, 200)
                        .filter(call -> limiter.tryAcquire(key).allowed())
                        .count();
                  });
      case "open" -> limiter.reserve(key, 777).decision().allowed() ? 777 : 0;
      case "trace" -> replay(limiter, Integer.parseInt(key));
      default -> throw new IllegalArgumentException(words[0]);
    };
  }

  private static long take(RateLimiter limiter, String key) {
    return Race.sum(
        8,
        thread -> IntStream.range(0, 25).filter(call -> limiter.tryAcquire(key).allowed()).count());
  }

  /** Asks until the database has decided. */
  private static Decision patiently(RateLimiter limiter, String key) {
    return soon()
        .until(() -> limiter.tryAcquire(key), decision -> decision.reason() != Reason.STORE);
  }

  private long withExhaustedPool(RateLimiter limiter, String key) {
    try (Connection one = pool.getConnection();
        Connection other = pool.getConnection()) {
      return one.equals(other) ? -1 : take(limiter, key);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * One of every six calls of the trace, among seven tenants. Returns what the admitted ones cost.
   */
  private static long replay(RateLimiter limiter, int sixth) {
    List<String> lines;
    try {
      lines = Files.readAllLines(TRACE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    long cost =
        Race.sum(
            8,
            thread ->
                IntStream.range(1, lines.size())
                    .filter(line -> line % 48 == 8 * sixth + thread)
                    .mapToLong(
                        line -> {
                          String[] fields = lines.get(line).split(",", -1);
                          long prompt = Long.parseLong(fields[1]);
                          long real = prompt + Long.parseLong(fields[2]);
                          Permit permit = limiter.tryReserve("tenant" + line % 7, prompt + 200);
                          permit.settle(real);
                          return permit.decision().allowed() ? real : 0;
                        })
                    .sum());
    // The settlements are ahead of this.
    limiter.usage("tenant0");
    return cost;
  }
}
