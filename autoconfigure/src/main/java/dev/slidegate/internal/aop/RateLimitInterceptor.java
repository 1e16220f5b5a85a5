package dev.slidegate.internal.aop;

import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.util.function.SingletonSupplier;

/** Hands each call of an annotated method to its {@link LimitedMethod}. */
final class RateLimitInterceptor implements MethodInterceptor {
  private final SingletonSupplier<LimitedMethods> methods;

  private final boolean outbound;

  RateLimitInterceptor(Supplier<LimitedMethods> methods, boolean outbound) {
    this.outbound = outbound;
    this.methods = SingletonSupplier.of(methods);
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    Object target = invocation.getThis();
    Method method = invocation.getMethod();
    LimitedMethod limited =
        methods
            .obtain()
            .of(method, target == null ? method.getDeclaringClass() : target.getClass());
    return limited == null || limited.isOutbound() != outbound
        ? invocation.proceed()
        : limited.invoke((ProxyMethodInvocation) invocation);
  }
}
