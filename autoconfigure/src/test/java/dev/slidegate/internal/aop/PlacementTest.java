package dev.slidegate.internal.aop;

import static dev.slidegate.support.Contexts.passing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.support.Contexts;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.annotation.AliasFor;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;

/** Where an annotation may stand. */
class PlacementTest {

  @Retention(RetentionPolicy.RUNTIME)
  @RateLimited(limit = "2/1m")
  @interface PerUser {
    @AliasFor(annotation = RateLimited.class)
    String key();
  }

  interface OnMethod {
    @RateLimited(limit = "2/1m", key = "#user")
    void onMethod(String user);
  }

  @RateLimited(limit = "2/1m")
  interface OnType {
    void onType();

    void alsoOnType();
  }

  interface Others<T> {
    void generic(T value);

    void composed(String user);

    void replaced();

    void free();
  }

  abstract static class Base<T> implements Others<T> {
    @Override
    @RateLimited(limit = "2/1m")
    public void generic(T value) {}

    @Override
    @RateLimited(limit = "1/1m")
    public void replaced() {}
  }

  static class Service extends Base<String> implements OnMethod, OnType {
    @Override
    public void onMethod(String renamed) {}

    @Override
    public void onType() {}

    @Override
    public void alsoOnType() {}

    @Override
    public void generic(String value) {}

    @Override
    @PerUser(key = "#user")
    public void composed(String user) {}

    @Override
    @RateLimited(limit = "2/1m")
    public void replaced() {}

    @Override
    public void free() {}
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @SuppressWarnings("unchecked")
  void eachIsLimitedOnceBehindEitherKindOfProxy(boolean classProxy) {
    Contexts.with(
            "spring.aop.auto=false\nspring.aop.proxy-target-class=" + classProxy, Service.class)
        .run(
            context -> {
              OnType bean = context.getBean(OnType.class);
              Others<String> others = (Others<String>) bean;

              assertThat(AopUtils.isCglibProxy(bean)).isEqualTo(classProxy);
              assertThat(
                      Stream.<Runnable>of(
                              () -> ((OnMethod) bean).onMethod("a"),
                              () -> ((OnMethod) bean).onMethod("b"),
                              bean::onType,
                              bean::alsoOnType,
                              () -> others.generic("a"),
                              () -> others.composed("a"),
                              () -> others.composed("b"),
                              others::replaced)
                          .map(call -> passing(5, call)))
                  .containsOnly(2L);
              assertThat(passing(5, others::free)).isEqualTo(5);
              assertThat(
                      context
                          .getBean(WindowRegistry.class)
                          .limiter("Service.onMethod")
                          .peek("a")
                          .allowed())
                  .isFalse();
            });
  }

  @RateLimited(limit = "1/1m", name = "whole")
  static class Whole implements ApplicationListener<ApplicationEvent> {
    public void first() {}

    void second() {}

    @RateLimited(limit = "3/1m")
    public void own() {}

    @Override
    public void onApplicationEvent(ApplicationEvent event) {}

    @Override
    public String toString() {
      return "whole";
    }
  }

  @Controller
  @RateLimited(limit = "1/1m")
  static class Pages {
    @GetMapping
    void page() {}

    @ModelAttribute
    public void model() {}
  }

  @Test
  void aClassLimitsEachBusinessMethodAndNoCallback() {
    Contexts.with("", Whole.class, Pages.class)
        .run(
            context -> {
              Whole whole = context.getBean(Whole.class);

              assertThat(
                      Stream.<Runnable>of(
                              whole::first,
                              whole::second,
                              whole::own,
                              () -> assertThat(whole).hasToString("whole"))
                          .map(call -> passing(5, call)))
                  .containsExactly(1L, 1L, 3L, 5L);
              assertThat(context.getBean(Registry.class).catalogue().all())
                  .extracting(Policy::name)
                  .containsExactlyInAnyOrder(
                      "whole.first", "whole.second", "Whole.own", "Pages.page");
            });
  }

  static final AtomicInteger created = new AtomicInteger();

  @Lazy
  static class Sleeper {
    Sleeper() {
      created.incrementAndGet();
    }

    @RateLimited(limit = "1/1m", key = "@lazyKeys.get()")
    public void call() {}
  }

  @org.springframework.context.annotation.Scope(
      value = "prototype",
      proxyMode = ScopedProxyMode.TARGET_CLASS)
  static class Scoped {
    Scoped() {
      created.incrementAndGet();
    }

    @RateLimited(limit = "2/1m")
    public void call() {}
  }

  static class LazyKeys {
    @Bean
    @Lazy
    AtomicReference<String> lazyKeys() {
      created.incrementAndGet();
      return new AtomicReference<>("k");
    }
  }

  @Test
  void lazyAndScopedBeansAreCheckedWithoutBeingCreated() {
    Contexts.with("", Sleeper.class, Scoped.class, LazyKeys.class)
        .run(
            context -> {
              assertThat(context.getBean(Registry.class).catalogue().all())
                  .extracting(Policy::name)
                  .containsExactlyInAnyOrder("Sleeper.call", "Scoped.call");
              assertThat(created).hasValue(0);

              assertThat(passing(5, context.getBean(Sleeper.class)::call)).isEqualTo(1);
              assertThat(passing(5, context.getBean(Scoped.class)::call)).isEqualTo(2);
            });
  }

  @Test
  void aBeanThatIsOnlyAnInterfaceIsLimited() {
    Contexts.with("")
        .withBean(
            OnMethod.class,
            () -> ProxyFactory.getProxy(OnMethod.class, (MethodInterceptor) invocation -> null))
        .run(
            context -> {
              assertThat(passing(5, () -> context.getBean(OnMethod.class).onMethod("a")))
                  .isEqualTo(2);
              assertThat(context.getBean(Registry.class).catalogue().all())
                  .extracting(Policy::name)
                  .containsExactly("OnMethod.onMethod");
            });
  }
}
