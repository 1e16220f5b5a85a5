package dev.slidegate.internal.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.KeySource;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.support.Contexts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.oauth2.core.DefaultOAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;
import org.springframework.util.ClassUtils;

/** Keys outside a request. */
class KeyFormsTest {
  private static final Expressions EXPRESSIONS =
      new Expressions(new DefaultListableBeanFactory(), true);

  static class Opaque {}

  record Holder(Object value) {}

  record Named(Object value) {
    @Override
    public String toString() {
      return "named";
    }
  }

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  private static String key(String form, Object... arguments) {
    Variables variables =
        Variables.ofMethod(
            "a method", List.of(ClassUtils.getMethod(Object.class, "equals", Object.class)));
    return KeyForm.parse(form, EXPRESSIONS, variables).of(Call.of(null, arguments));
  }

  private static void signIn(Authentication authentication) {
    SecurityContextHolder.getContext().setAuthentication(authentication);
  }

  static Stream<Object> withAnIdentityInside() {
    return Stream.of(
            new Opaque(),
            List.of("a", new Opaque()),
            Set.of(new Opaque()),
            new Opaque[] {new Opaque()},
            Map.of("a", new Opaque()),
            Map.of(new Opaque(), "a"),
            Map.entry("a", new Opaque()),
            List.of(Optional.of(List.of(new Opaque()))),
            List.of(new int[] {1}),
            new AtomicReference<>(new Opaque()),
            new Holder(new Opaque()),
            new Holder(new byte[] {1}),
            (Runnable) () -> {},
            Stream.of("a"))
        .map(value -> Arguments.of(value));
  }

  @ParameterizedTest
  @MethodSource("withAnIdentityInside")
  void aValueWhoseTextWouldDifferOnEveryCallIsAnError(Object value) {
    assertThatIllegalStateException()
        .isThrownBy(() -> key("#p0", new Object[] {value}))
        .withMessageContaining("no toString() of its own");
  }

  @Test
  void containersOfPlainValuesKeepTheirText() {
    assertThat(
            Stream.of(
                    List.of("a", 1),
                    new long[] {1, 2},
                    Map.of("a", Thread.State.NEW),
                    new Holder("a@1f"),
                    new Named(new Opaque()))
                .map(value -> key("#p0", value)))
        .containsExactly("[a, 1]", "{1, 2}", "{a=NEW}", "Holder[value=a@1f]", "named");
  }

  @Test
  void thePrincipalIsSpringSecuritysUser() {
    assertThat(key("principal")).isEqualTo("(no key)");
    signIn(
        new AnonymousAuthenticationToken(
            "key", "anonymousUser", AuthorityUtils.createAuthorityList("ANONYMOUS")));
    assertThat(key("principal")).isEqualTo("(no key)");
    signIn(new TestingAuthenticationToken("first", ""));
    assertThat(List.of(key("principal"), key("#principal.name"))).containsOnly("first");
  }

  @Test
  void aClaimIsReadFromAJwtOrAnotherOAuth2Principal() {
    Jwt jwt =
        Jwt.withTokenValue("token")
            .header("alg", "none")
            .subject("first")
            .claim("https://example.com/org", 7)
            .build();
    signIn(new JwtAuthenticationToken(jwt));
    assertThat(key("claim:https://example.com/org + Claim: sub")).isEqualTo("7|first");
    assertThat(key("claim:absent")).isEqualTo("(no key)");
    signIn(new TestingAuthenticationToken("a principal of the application's own", jwt));
    assertThat(key("claim:sub")).isEqualTo("first");
    signIn(
        new TestingAuthenticationToken(
            new DefaultOAuth2AuthenticatedPrincipal(Map.of("org", "acme"), List.of()), ""));
    assertThat(key("claim:org")).isEqualTo("acme");
    assertThat(KeyForm.mentionsPrincipal("ip + claim:org")).isTrue();
  }

  @Test
  void hostIsOnlyForOutboundCalls() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> key("host + path"))
        .withMessageContaining("header:Host");
    assertThat(
            KeyForm.parse("host", EXPRESSIONS, Variables.ofOutboundRequest())
                .isSuppliedBy(Set.of(KeySource.HEADER)))
        .isFalse();
  }

  static class Resolver {
    @RateLimited(limit = "1/1m", key = "ip", name = "by-address")
    public void byAddress() {}

    @RateLimited(limit = "1/1m", key = "principal", name = "by-user")
    public void byUser() {}
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void withoutARequestUsersAreApartAndASharedKeyIsWarnedOfOnce(CapturedOutput log) {
    Contexts.with("", Resolver.class)
        .run(
            context -> {
              Resolver resolver = context.getBean(Resolver.class);
              for (String user : List.of("first", "second")) {
                signIn(new TestingAuthenticationToken(user, ""));
                assertThat(Contexts.passing(2, resolver::byUser)).isEqualTo(1);
              }
              assertThat(Contexts.passing(3, resolver::byAddress)).isEqualTo(1);
              assertThat(log.getAll())
                  .containsOnlyOnce("share one key")
                  .contains("Policy by-address found no value");
            });
  }
}
