package dev.slidegate.internal.reactive;

import dev.slidegate.internal.admission.Admission;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.function.ThrowingSupplier;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/*
 * An annotated handler that returns a plain value has no Reactor context in which to find its
 * request, and can only block for its turn or for Redis. So it runs as it would in a servlet
 * container: on a worker thread that knows the request. A copy of the application's adapter moves
 * the call there, and a proxy that is made for the one request brings the request along.
 */
public final class PlainHandlers implements SmartInitializingSingleton, AutoCloseable {

  private final ReactiveRefusalWriter refusals;
  private final Predicate<HandlerMethod> isPlainAndLimited;
  private final Map<HandlerKey, Boolean> covered = new ConcurrentHashMap<>();
  private final SingletonSupplier<RequestMappingHandlerAdapter> adapter;
  private final Workers workers = new Workers();
  private final Scheduler scheduler = Schedulers.fromExecutor(workers.threads);

  private record HandlerKey(Class<?> type, Method method) {}

  public PlainHandlers(
      ReactiveRefusalWriter refusals,
      Predicate<HandlerMethod> isPlainAndLimited,
      ApplicationContext context) {

    this.refusals = refusals;
    this.isPlainAndLimited = isPlainAndLimited;

    this.adapter = SingletonSupplier.of(ThrowingSupplier.of(() -> copyOfAdapter(context)));
  }

  private RequestMappingHandlerAdapter copyOfAdapter(ApplicationContext context) throws Exception {
    RequestMappingHandlerAdapter own = context.getBean(RequestMappingHandlerAdapter.class);
    RequestMappingHandlerAdapter copy = new RequestMappingHandlerAdapter();
    copy.setMessageReaders(own.getMessageReaders());
    copy.setWebBindingInitializer(own.getWebBindingInitializer());
    copy.setArgumentResolverConfigurer(own.getArgumentResolverConfigurer());
    copy.setContentTypeResolver(own.getContentTypeResolver());
    copy.setReactiveAdapterRegistry(own.getReactiveAdapterRegistry());
    copy.setBlockingExecutor(workers.threads);
    copy.setBlockingMethodPredicate(handler -> true);
    copy.setApplicationContext(context);
    copy.afterPropertiesSet();
    return copy;
  }

  /** Does the slow first steps now, since they load classes, and an event loop must not. */
  @Override
  public void afterSingletonsInstantiated() {
    if (refusals.exchanges.handlers().filter(this::covers).count() > 0) {
      adapter.obtain();
    }
  }

  boolean covers(HandlerMethod handler) {
    return covered.computeIfAbsent(
        new HandlerKey(handler.getBeanType(), handler.getMethod()),
        unused -> isPlainAndLimited.test(handler));
  }

  Mono<HandlerResult> handle(ServerWebExchange exchange, HandlerMethod handler) {
    return refusals
        .exchanges
        .withUser(exchange)
        .publishOn(scheduler)
        .flatMap(
            own -> {
              OnWorker call = new OnWorker(own);
              ProxyFactory proxy = new ProxyFactory(handler.getBean());
              proxy.setProxyTargetClass(true);
              proxy.addAdvice(call);
              HandlerMethod proxied =
                  new HandlerMethod(
                      proxy.getProxy(handler.getBeanType().getClassLoader()), handler.getMethod());
              return adapter
                  .obtain()
                  .handle(exchange, proxied.createWithValidateFlags())
                  .flatMap(call::unlessRefused);
            });
  }

  @Override
  public void close() {
    workers.close();
  }

  private final class OnWorker implements MethodInterceptor {
    private final ReactiveExchange own;
    private volatile @Nullable Throwable thrown;
    private boolean entered;

    OnWorker(ReactiveExchange own) {
      this.own = own;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
      refusals.exchanges.onThread.set(own);
      own.beforeHandler = this::enter;
      try {
        return invocation.proceed();
      } catch (RuntimeException e) {
        thrown = e;
        throw e;
      } finally {
        refusals.exchanges.onThread.remove();
        if (entered) {
          workers.leave();
        }
      }
    }

    /** A future's handler that had to wait for its limit goes on elsewhere, and needs no worker. */
    @SuppressWarnings("ReferenceEquality")
    private void enter(Admission admission) {
      if (refusals.exchanges.current() == own && !entered) {
        workers.enter(admission);
        entered = true;
      }
    }

    /** A controller's own catch-all comes before every advice, and its result is dropped here. */
    Mono<HandlerResult> unlessRefused(HandlerResult result) {
      Throwable failure = thrown;
      Mono<Void> answer = failure == null ? null : refusals.answerForHandler(failure, own.exchange);
      return answer == null ? Mono.just(result) : answer.then(Mono.empty());
    }
  }
}
