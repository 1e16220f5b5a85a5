package dev.slidegate.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.support.Contexts;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.config.AbstractFactoryBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;

class AnnotationErrorsTest {
  @SuppressWarnings("UnusedMethod")
  static class Private {
    @RateLimited(limit = "1/s")
    private void call() {}
  }

  static class Static {
    @RateLimited(limit = "1/s")
    static void call() {}

    void other() {}
  }

  static class Final {
    @RateLimited(limit = "1/s")
    final void call() {}
  }

  static class Typo {
    @RateLimited("serach")
    void call() {}
  }

  static class RateAsName {
    @RateLimited("5/1m")
    void call() {}
  }

  static class Neither {
    @RateLimited(key = "ip")
    void call() {}
  }

  static class Both {
    @RateLimited(value = "search", limit = "1/s")
    void call() {}
  }

  static class BadRate {
    @RateLimited(limit = "5/15")
    void call() {}
  }

  static class Unresolved {
    @RateLimited(limit = "${absent}")
    void call() {}
  }

  static class BadArgument {
    @RateLimited(limit = "1/s", key = "#usr.trim()")
    void call(String user) {}
  }

  static class BadPolicyArgument {
    @RateLimited("search")
    void call(String user) {}
  }

  static class BareName {
    @RateLimited(limit = "1/s", cost = "rows")
    void call(int rows) {}
  }

  static class Overloads {
    @RateLimited(limit = "1/s")
    void call() {}

    @RateLimited(limit = "1/s")
    void call(int times) {}
  }

  static class Filtered {
    @RateLimited("api")
    void call() {}
  }

  static class Sent {
    @RateLimited("partner")
    void call() {}
  }

  static class NoFallback {
    @RateLimited(limit = "1/s", fallback = "queud")
    void call(int times) {}

    void queued(int times) {}
  }

  static class WrongFallback {
    @RateLimited(limit = "1/s", fallback = "other")
    List<String> call() {
      return List.of();
    }

    List<Integer> other() {
      return List.of();
    }
  }

  static class Detached {
    @org.springframework.scheduling.annotation.Async
    @RateLimited(limit = "1/s", key = "ip")
    void call() {}
  }

  @RequestMapping("/{shop}")
  static class BadVariable {
    @GetMapping("/{id}")
    @RateLimited(limit = "1/s", key = "path:shop + path:ID")
    void call() {}
  }

  @RateLimited(limit = "1/s")
  static class Hollow {}

  @Test
  void aClassAnnotationMustCoverSomething() {
    Contexts.with("", Hollow.class)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContaining("Hollow, which has no method"));
  }

  interface Client {
    @RateLimited("serach")
    void call();
  }

  static class Clients extends AbstractFactoryBean<Client> {
    @Override
    public Class<?> getObjectType() {
      return Client.class;
    }

    @Override
    protected Client createInstance() {
      return () -> {};
    }
  }

  @Test
  void aFactorysProductIsCheckedByItsInterface() {
    Contexts.with("", Clients.class)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContainingAll("Client.call", "is no policy"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Private           | because it is private
      Static            | because it is static
      Final             | because it is final
      Typo              | Did you mean search?
      RateAsName        | write limit = "5/1m"
      Neither           | neither a policy nor a limit
      Both              | also has an inline limit
      BadRate           | which has no time unit
      Unresolved        | placeholder with no value
      BadArgument       | Did you mean #user?
      BadPolicyArgument | slidegate.policies.search.key is "#tenant"
      BareName          | Start an argument with #
      Overloads         | Give it a name of its own
      Filtered          | would count twice
          Sent              | replace hosts with outbound: true
      Detached          | runs on an executor
          BadVariable       | no {ID} in its mapping
          NoFallback        | Did you mean queued? Declare queud(int)
      WrongFallback     | Make it return java.util.List<java.lang.String>
      """)
  void stopsTheStartAndNamesTheMethod(String type, String cause) throws ClassNotFoundException {
    Contexts.with(
            """
        slidegate.policies.search.limit=1/s
        slidegate.policies.search.key=#tenant
        slidegate.policies.api.limit=1/s
        slidegate.policies.api.key=ip
        slidegate.policies.partner.limit=1/s
        slidegate.policies.partner.hosts=partner.example
        slidegate.policies.api.paths=/**
        """,
            Class.forName(getClass().getName() + "$" + type))
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .isInstanceOf(SettingException.class)
                    .hasMessageContainingAll(type + ".call", cause));
  }

  static class OutsideTheInterface implements Runnable {
    @Override
    public void run() {}

    @RateLimited(limit = "1/s")
    public void call() {}
  }

  @Test
  void aJdkProxyCannotReachAMethodOutsideItsInterfaces() {
    Contexts.with("spring.aop.proxy-target-class=false", OutsideTheInterface.class)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContaining("in no interface of its JDK proxy"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "#user | String | compile with -parameters",
        "#p0 | Continuation | Kotlin suspend function"
      })
  void whatTheCompilerLeftOutOrAddedIsNamed(
      String key, String parameter, String cause, @TempDir Path folder) throws Exception {
    Path source =
        Files.writeString(
            folder.resolve("Compiled.java"),
            """
        package kotlin.coroutines;
        interface Continuation {}
        public class Compiled {
          @dev.slidegate.RateLimited(limit = "1/s", key = "%s") public void call(%s user) {}
        }
        """
                .formatted(key, parameter));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-d", folder.toString(), source.toString()))
        .isZero();

    try (URLClassLoader loader = new URLClassLoader(new java.net.URL[] {folder.toUri().toURL()})) {
      Contexts.with("", loader.loadClass("kotlin.coroutines.Compiled"))
          .withClassLoader(loader)
          .run(
              context ->
                  assertThat(context).getFailure().hasMessageContainingAll("Compiled.call", cause));
    }
  }

  static class Limited {
    @RateLimited(limit = "1/s")
    public void call() {}
  }

  static class Eager implements BeanFactoryPostProcessor {
    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
      beans.getBean(Limited.class);
    }
  }

  @Test
  void aBeanWithoutAProxyStopsTheStartUnlessItWasHandedOverReadyMade() {
    Contexts.with("", Limited.class, Eager.class)
        .run(context -> assertThat(context).getFailure().hasMessageContaining("has no proxy"));
    Contexts.with("", Eager.class)
        .withBean("limited", Limited.class)
        .withInitializer(
            context ->
                context
                    .getBeanFactory()
                    .registerSingleton("limited", org.mockito.Mockito.mock(Limited.class)))
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void anAnonymousClassIsNamedAfterTheClassAroundIt() {
    Contexts.with("")
        .withBean(
            Runnable.class,
            () ->
                new Runnable() {
                  @Override
                  @RateLimited
                  public void run() {}
                })
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContaining("on AnnotationErrorsTest.1.run"));
  }

  @Test
  void anAnonymousClassThatLacksItsFallbackIsNamed() {
    Contexts.with("")
        .withBean(
            Runnable.class,
            () ->
                new Runnable() {
                  @Override
                  @RateLimited(limit = "1/s", fallback = "absent")
                  public void run() {}
                })
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContaining("no other method of AnnotationErrorsTest.2 with"));
  }

  static class Base {
    public void call() {}
  }

  @RateLimited(limit = "1/s", name = "twin")
  static class Strict extends Base {}

  @RateLimited(limit = "9/s", name = "twin")
  static class Lax extends Base {}

  @Test
  void twoLimitsOnAnInheritedMethodCannotShareAName() {
    Contexts.with("", Strict.class, Lax.class)
        .run(
            context ->
                assertThat(context).getFailure().hasMessageContaining("Give it a name of its own"));
  }
}
