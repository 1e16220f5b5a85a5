package dev.slidegate.waysin;

import static dev.slidegate.waysin.Application.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.util.ClassUtils;

/** What holds for a listener of any broker, under 3/1m for each tenant. */
@Timeout(180)
abstract class ListenerLaws {
  final String queue = "orders-" + UUID.randomUUID();

  abstract String library();

  /** Those that lead to the broker and the queue. Any failure that gets out drops its message. */
  abstract String properties();

  /** The listener, and the application's own error handling. */
  abstract List<Class<?>> beans();

  abstract void send(String tenant, List<String> orders) throws Exception;

  static List<String> orders(int from, int to) {
    return IntStream.range(from, to).mapToObj(order -> "order " + order).toList();
  }

  Application start(String more) {
    return start(more, beans());
  }

  Application start(String more, List<Class<?>> beans) {
    return new Application(
        library(),
        properties() + "\n" + more,
        Stream.concat(Stream.of(Warehouse.class), beans.stream()).toArray(Class<?>[]::new));
  }

  static void awaitShipped(Application application, List<String> orders) {
    List<String> shipped = application.bean(Warehouse.class).shipped;
    soon().until(() -> shipped.size() >= orders.size());
    assertThat(shipped).isEqualTo(orders);
  }

  static void awaitHeldUpAfter(Application application, List<String> orders) {
    awaitShipped(application, orders);
    application.awaitWaiting("orders", 1);
    awaitShipped(application, orders);
  }

  @Test
  void aBacklogWaitsInOrderAndTheErrorHandlerSeesOnlyItsOwnFailures() throws Exception {
    send("initech", List.of("broken"));
    send("acme", orders(0, 8));
    try (Application application = start("")) {
      awaitHeldUpAfter(application, orders(0, 3));
      assertThat(application.limiter("orders").peek("acme").remaining()).isZero();
      assertThat(application.limiter("orders").peek("initech").remaining()).isEqualTo(2);

      application.time.advance(Duration.ofSeconds(62));
      awaitHeldUpAfter(application, orders(0, 6));
      application.time.advance(Duration.ofSeconds(62));
      awaitShipped(application, orders(0, 8));

      assertThat(application.bean(Warehouse.class).failures).containsExactly("broken");
    }
  }

  /** The clock stands still, so that only the change itself can end the wait. */
  @Test
  void itGoesOnAfterAResetAResumeOrARaise() throws Exception {
    send("acme", orders(0, 12));
    try (Application application =
        start("slidegate.policies.orders.limit-from=@warehouse.planOf(#key)")) {
      RateLimiter limiter = application.limiter("orders");
      awaitHeldUpAfter(application, orders(0, 3));

      limiter.reset("acme");
      awaitHeldUpAfter(application, orders(0, 6));

      application.bean(Warehouse.class).plan = "5/1m";
      awaitHeldUpAfter(application, orders(0, 8));

      limiter.override("acme", "7/1m", null);
      awaitHeldUpAfter(application, orders(0, 10));

      limiter.pause("acme", Duration.ofDays(30));
      limiter.override("acme", "99/1m", null);
      awaitHeldUpAfter(application, orders(0, 10));
      limiter.resume("acme");
      awaitShipped(application, orders(0, 12));
      assertThat(application.complaints).isEmpty();
    }
  }

  @Test
  void aShutdownLeavesTheBacklogInTheBroker() throws Exception {
    send("acme", orders(0, 5));
    send("initech", orders(5, 8));
    assertRestartGoesOnFromTheFourth("", beans());
  }

  /** Two kinds of container log whatever goes back to the broker. */
  static boolean isContainersOwn(String error, String properties) {
    return (properties.contains("transaction") && error.endsWith("Transaction rolled back"))
        || (properties.contains("direct")
            && Application.isBoot3()
            && error.endsWith("Failed to invoke listener"));
  }

  void assertRestartGoesOnFromTheFourth(String properties, List<Class<?>> beans) {
    Application first = start(properties, beans);
    Warehouse warehouse = first.bean(Warehouse.class);
    try (first) {
      awaitHeldUpAfter(first, orders(0, 3));
    }
    assertThat(warehouse.shipped).isEqualTo(orders(0, 3));
    assertThat(warehouse.failures).isEmpty();
    assertThat(first.errors()).allMatch(line -> isContainersOwn(line, properties));

    try (Application second =
        start(properties + "\nslidegate.policies.orders.limit=99/1m", beans)) {
      awaitShipped(second, orders(3, 8));
    }
  }

  @Test
  void aListenerThatIsKilledInMidBacklogHasLostNothing() throws Exception {
    send("acme", orders(0, 8));
    List<String> command =
        new ArrayList<>(
            List.of(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Victim.class.getName(),
                library(),
                properties(),
                Warehouse.class.getName()));
    beans().forEach(bean -> command.add(bean.getName()));
    Process victim = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      assertThat(
              victim
                  .inputReader()
                  .lines()
                  .takeWhile(line -> !line.equals("waiting"))
                  .filter(line -> line.startsWith("shipped "))
                  .map(line -> line.substring(8)))
          .isEqualTo(orders(0, 3));
    } finally {
      victim.destroyForcibly().waitFor();
    }

    try (Application heir = start("slidegate.policies.orders.limit=99/1m")) {
      List<String> shipped = heir.bean(Warehouse.class).shipped;
      soon().until(() -> shipped.contains("order 7"));
      // What was handled but not yet committed may come again.
      assertThat(shipped).containsSequence(orders(3, 8));
    }
  }

  /** The application in a process of its own. */
  static final class Victim {
    private Victim() {}

    public static void main(String[] arguments) throws InterruptedException {
      Application application =
          new Application(
              arguments[0],
              arguments[1],
              Stream.of(arguments)
                  .skip(2)
                  .map(name -> ClassUtils.resolveClassName(name, null))
                  .toArray(Class<?>[]::new));
      application.awaitWaiting("orders", 1);
      System.out.println("waiting");
      Thread.sleep(Duration.ofMinutes(3).toMillis());
      System.exit(1);
    }
  }
}
