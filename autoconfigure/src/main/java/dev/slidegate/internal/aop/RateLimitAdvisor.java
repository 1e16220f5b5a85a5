package dev.slidegate.internal.aop;

import dev.slidegate.RateLimited;
import java.lang.reflect.Method;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotationUtils;

/**
 * Puts the interceptor on annotated methods. It is made before ordinary beans are, so it holds only
 * a supplier of what it needs.
 */
public final class RateLimitAdvisor extends StaticMethodMatcherPointcut
    implements PointcutAdvisor, Ordered {
  /**
   * Outside transactions, caches and circuit breakers. Inside method security, which ends at 600,
   * so that a fallback never answers a caller who would be denied.
   */
  private static final int ORDER = 1000;

  /**
   * Inside every retry, so that each attempt is charged. A transactional method gets one less, so
   * that a waiter holds no connection.
   */
  private static final int OUTBOUND_ORDER = LOWEST_PRECEDENCE;

  private final Advice interceptor;
  private final BiPredicate<Method, Class<?>> needed;
  private final int order;

  /** For the methods whose policies limit their callers. */
  public static RateLimitAdvisor inbound(Supplier<LimitedMethods> methods) {
    return new RateLimitAdvisor(
        new RateLimitInterceptor(methods, false), (method, type) -> true, ORDER);
  }

  /** For the methods whose policies are outbound, in an application that may have such a policy. */
  public static RateLimitAdvisor outbound(
      Supplier<LimitedMethods> methods, BooleanSupplier anyPolicy, boolean transactional) {
    return new RateLimitAdvisor(
        new RateLimitInterceptor(methods, true),
        (method, type) ->
            anyPolicy.getAsBoolean() && Annotations.isTransactional(method, type) == transactional,
        transactional ? OUTBOUND_ORDER - 1 : OUTBOUND_ORDER);
  }

  private RateLimitAdvisor(Advice interceptor, BiPredicate<Method, Class<?>> needed, int order) {
    this.interceptor = interceptor;
    this.needed = needed;
    this.order = order;
    setClassFilter(type -> AnnotationUtils.isCandidateClass(type, RateLimited.class));
  }

  @Override
  public boolean matches(Method method, Class<?> beanClass) {
    return Annotations.isLimited(method, beanClass) && needed.test(method, beanClass);
  }

  @Override
  public Pointcut getPointcut() {
    return this;
  }

  @Override
  public Advice getAdvice() {
    return interceptor;
  }

  @Override
  public int getOrder() {
    return order;
  }
}
