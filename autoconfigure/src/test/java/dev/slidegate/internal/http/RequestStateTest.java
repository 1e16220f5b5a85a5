package dev.slidegate.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.support.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RequestStateTest {
  @AutoClose private final Rig rig = new Rig();

  @Test
  void anotherThreadWritesNoHeaderWhileTheRequestsOwnIsInTheFilters() {
    Admission outcome = rig.charge(1, rig.limiter(Algorithm.SLIDING_WINDOW, "1/1m"));
    RequestState state = new RequestState();
    state.enterFilter(Thread.currentThread());
    List<Thread> writers = new CopyOnWriteArrayList<>();
    Runnable report = () -> state.report(outcome, outcomes -> writers.add(Thread.currentThread()));

    CompletableFuture.runAsync(report).join();
    assertThat(writers).isEmpty();
    state.leaveFilter();
    assertThat(writers).containsExactly(Thread.currentThread());

    CompletableFuture.runAsync(report).join();
    assertThat(writers).hasSize(2);
  }
}
