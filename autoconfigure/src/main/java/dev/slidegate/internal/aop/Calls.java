package dev.slidegate.internal.aop;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.call.EventLoops;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** The way of waiting, and of learning that a call has ended, that suits a method's return type. */
interface Calls {
  @Nullable Object invoke(LimitedMethod method, ProxyMethodInvocation invocation) throws Throwable;

  /** Runs or refuses a call whose answer is there. */
  @Nullable Object answer(LimitedCall call, Admission admission) throws Throwable;

  static Calls of(Method method) {
    Class<?> type = method.getReturnType();
    if (type == CompletionStage.class || type == CompletableFuture.class) {
      return new FutureCalls();
    }
    Calls reactive = EventLoops.REACTOR_PRESENT ? ReactiveCalls.of(method) : null;
    return reactive != null ? reactive : new BlockingCalls();
  }
}
