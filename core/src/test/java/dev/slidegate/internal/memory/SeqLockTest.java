package dev.slidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SeqLockTest {
  private final SeqLock lock = new SeqLock() {};

  @Test
  void aStampIsVoidOnceAWriterHasLocked() {
    for (int write = 0; write < 3; write++) {
      int read = lock.stamp();
      assertThat(lock.isCurrent(read)).isTrue();

      int held = lock.lock();
      assertVoid(read);
      lock.unlock(held);

      assertThat(held).isEqualTo(read);
      assertVoid(read);
      assertThat(SeqLock.isRetired(lock.stamp())).isFalse();
    }
  }

  @Test
  void retiringLastsThroughLaterWrites() {
    int read = lock.stamp();

    assertThat(lock.tryRetire(read)).isTrue();
    assertVoid(read);
    lock.unlock(lock.lock());

    assertThat(SeqLock.isRetired(lock.stamp())).isTrue();
  }

  private void assertVoid(int stamp) {
    assertThat(List.of(lock.isCurrent(stamp), lock.tryLock(stamp), lock.tryRetire(stamp)))
        .containsOnly(false);
  }
}
