package dev.slidegate.internal.aop;

import dev.slidegate.RateLimited;
import java.lang.reflect.Method;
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

  private final Advice interceptor;

  public RateLimitAdvisor(Supplier<LimitedMethods> methods) {
    this.interceptor = new RateLimitInterceptor(methods);
    setClassFilter(type -> AnnotationUtils.isCandidateClass(type, RateLimited.class));
  }

  @Override
  public boolean matches(Method method, Class<?> beanClass) {
    return Annotations.isLimited(method, beanClass);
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
    return ORDER;
  }
}
