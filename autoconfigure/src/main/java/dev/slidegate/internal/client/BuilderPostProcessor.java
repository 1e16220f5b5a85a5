package dev.slidegate.internal.client;

import java.util.Objects;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Has a builder bean install the limits again when it builds. A customizer sees a builder before
 * the application does, so the retries and rewrites that are added then would come after the limit.
 */
public final class BuilderPostProcessor implements BeanPostProcessor {
  private final ClientKind kind;
  private final Class<?> type;
  private final Supplier<LimitedClients> clients;

  public BuilderPostProcessor(ClientKind kind, Class<?> type, Supplier<LimitedClients> clients) {
    this.kind = kind;
    this.type = type;
    this.clients = clients;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    return type.isInstance(bean) && clients.get().areNeeded() ? watch(bean) : bean;
  }

  /** A fluent method's result is the builder, and Spring's proxy returns itself in its place. */
  private Object watch(Object builder) {
    ProxyFactory proxy = new ProxyFactory();
    proxy.addInterface(type);
    proxy.setTarget(builder);
    proxy.addAdvice(
        (MethodInterceptor)
            call -> {
              String method = call.getMethod().getName();
              if (method.equals("build")) {
                clients.get().install(kind, builder);
              }
              Object result = call.proceed();
              return method.equals("clone") ? watch(Objects.requireNonNull(result)) : result;
            });
    return proxy.getProxy(type.getClassLoader());
  }
}
