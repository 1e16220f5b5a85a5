package dev.slidegate.internal.redis;

import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.support.BackendLaws;
import dev.slidegate.support.OutageLaws;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NeedsRedis.class)
class RedisLawsTest extends BackendLaws {
  private static RedisServer server;
  private static Instance instance;

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    instance = new Instance(server, "laws");
  }

  @AfterAll
  static void stop() {
    instance.close();
    server.close();
  }

  @Override
  protected Connection connection() {
    return instance.connection;
  }

  @Override
  protected boolean isThorough() {
    return RedisServer.THOROUGH || super.isThorough();
  }

  @Override
  protected OutageLaws.Server server() {
    RedisServer own = new RedisServer("appendonly yes").start();
    List<Instance> instances = new ArrayList<>();
    return new OutageLaws.Server() {
      @Override
      public Connection connect() {
        instances.add(
            new Instance(
                Instance.Client.LETTUCE, own.configuration(), "outage", Duration.ofSeconds(2)));
        return instances.get(instances.size() - 1).connection;
      }

      @Override
      public void lose() {
        own.kill();
      }

      @Override
      public void recover() {
        own.start();
      }

      @Override
      public void empty() {
        own.call("FLUSHALL");
      }

      @Override
      public void close() {
        instances.forEach(Instance::close);
        own.close();
      }
    };
  }

  @Override
  protected boolean fillsTables() {
    return true;
  }
}
