package dev.slidegate.internal.redis;

import dev.slidegate.Decision;
import dev.slidegate.RateLimited;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.WindowRegistry;
import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import dev.slidegate.support.Child;
import dev.slidegate.support.Race;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * An application in a process of its own, which a test can stop . Its policies deny when Redis
 * fails, so every fallback shows.
 */
final class Member extends Child {

  /**
   * Starts it, as the user "member" with the password "pw" and the prefix "app".
   *
   * @param settings such as {@code policies.p.limit=1/1s}
   */
  Member(RedisServer server, List<String> settings) {
    super(
        Stream.of(
                Stream.of("-Dslidegate.store=redis", "-Dslidegate.redis.prefix=app"),
                settings.stream().map(setting -> "-Dslidegate." + setting),
                Stream.of(Application.class.getName(), Integer.toString(server.port)))
            .flatMap(part -> part)
            .toList());
  }

  @Override
  public Member tell(String order) {
    super.tell(order);
    return this;
  }

  void signal(String name) {
    RedisServer.signal(process, name);
  }

  /** Where its policy counts only failures, each call is taken and given back. */
  static class Logins {
    @RateLimited(value = "failures", key = "#user")
    public String succeed(String user) {
      return "done";
    }
  }

  static final class Application {
    private final LongAdder denied = new LongAdder();
    private final ApplicationContext context;
    private final WindowRegistry registry;
    private volatile boolean loading;

    private Application(ApplicationContext context) {
      this.context = context;
      this.registry = context.getBean(WindowRegistry.class);
    }

    public static void main(String[] arguments) throws ClassNotFoundException {
      RedisStandaloneConfiguration redis =
          new RedisStandaloneConfiguration("127.0.0.1", Integer.parseInt(arguments[0]));
      redis.setUsername("member");
      redis.setPassword("pw");
      AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
      context.registerBean(
          LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(redis));
      context.register(
          SlidegateAutoConfiguration.class,
          Class.forName("dev.slidegate.autoconfigure.RedisStoreAutoConfiguration"));
      if (System.getProperty("slidegate.policies.failures.limit") != null) {
        context.register(Logins.class);
      }
      context.refresh();
      Child.obey(new Application(context)::obey);
    }

    private Object obey(String[] words) {
      return switch (words[0]) {
        case "take" ->
            take(
                registry.limiter(words[1]),
                words[2],
                Integer.parseInt(words[3]),
                Integer.parseInt(words[4]));
        case "peek" -> registry.limiter(words[1]).peek(words[2]).remaining();
        case "login" -> context.getBean(Logins.class).succeed(words[1]);
        case "load" -> load(registry.limiter(words[1]));
        case "denied" -> {
          loading = false;
          yield denied.sum();
        }
        case "forget" -> {
          registry.limiter(words[1]).reset(words[2]);
          yield "done";
        }
        case "reset" -> {
          registry.resetAll();
          yield "done";
        }
        default -> throw new IllegalArgumentException(words[0]);
      };
    }

    private long take(RateLimiter limiter, String key, int threads, int calls) {
      return Race.sum(
          threads,
          thread -> IntStream.range(0, calls).filter(call -> passes(limiter, key)).count());
    }

    /** Keeps calls under way until "denied" is asked for. */
    private String load(RateLimiter limiter) {
      loading = true;
      for (int thread = 0; thread < 8; thread++) {
        new Thread(
                () -> {
                  while (loading) {
                    passes(limiter, "load");
                  }
                })
            .start();
      }
      return "loading";
    }

    private boolean passes(RateLimiter limiter, String key) {
      Decision decision = limiter.tryAcquire(key);
      denied.add(decision.reason() == Reason.STORE ? 1 : 0);
      return decision.allowed();
    }
  }
}
