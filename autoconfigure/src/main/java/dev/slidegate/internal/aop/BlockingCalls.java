package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.EventLoops;
import dev.slidegate.internal.call.Exchange;
import java.util.function.Consumer;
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

    Admission admission =
        Admitter.join(call.admit(mayBlock ? Await.BLOCKING : Await.NO_TURN, null));
    Consumer<Ending> end = call.beginBlocking(admission);
    if (!admission.allowed()) {
      return call.answerRefusal(admission);
    }
    if (!admission.isOpen()) {
      return invocation.proceed();
    }
    try {
      Object result = invocation.proceed();
      end.accept(Ending.of(result, null));
      return result;
    } catch (Throwable thrown) {
      end.accept(Ending.of(null, thrown));
      throw thrown;
    }
  }
}
