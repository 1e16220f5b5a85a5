package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.call.EventLoops;
import dev.slidegate.internal.call.Exchange;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** Limits a method whose call ends when it returns. Its caller's thread does the waiting. */
final class BlockingCalls implements Calls {

  @Override
  public @Nullable Object invoke(LimitedMethod method, ProxyMethodInvocation invocation)
      throws Throwable {
    Exchange exchange = method.exchanges().current();
    boolean mayBlock = !EventLoops.isCurrentThread();
    LimitedCall call = (mayBlock ? method : method.inMemory()).prepare(invocation, exchange);
    if (!mayBlock && !call.charges().isComplete()) {
      throw method.wouldBlock("A limit is looked up asynchronously");
    }

    return answer(call, Admitter.join(call.admit(mayBlock ? Await.BLOCKING : Await.NO_TURN, null)));
  }

  @Override
  public @Nullable Object answer(LimitedCall call, Admission admission) throws Throwable {
    OpenCall open = call.begin(admission);
    if (!admission.allowed()) {
      return call.answerRefusal(admission);
    }
    if (open == null) {
      return call.proceed();
    }
    try {
      return open.returned(call.proceed());
    } catch (Throwable thrown) {
      open.failed(thrown);
      throw thrown;
    }
  }
}
