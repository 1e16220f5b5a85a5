package dev.slidegate.internal.fleet;

import dev.slidegate.support.BackendLaws;
import dev.slidegate.support.MemoryBackend;
import dev.slidegate.support.OutageLaws;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;

/** All of a fleet works with no server at all. */
class MemoryBackendTest extends BackendLaws {
  @AutoClose
  private static final Connection CONNECTION =
      new Connection(new MemoryBackend(), Duration.ofSeconds(30));

  @Override
  protected Connection connection() {
    return CONNECTION;
  }

  @Override
  protected OutageLaws.Server server() {
    MemoryBackend store = new MemoryBackend();
    return new OutageLaws.Server() {
      @Override
      public Connection connect() {
        return new Connection(store, Duration.ofSeconds(30));
      }

      @Override
      public void lose() {
        store.down();
      }

      @Override
      public void recover() {
        store.up();
      }

      @Override
      public void empty() {
        store.empty();
      }

      @Override
      public void close() {}
    };
  }
}
