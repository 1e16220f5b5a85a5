package dev.slidegate.waysin;

import static dev.slidegate.waysin.Application.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.protobuf.StringValue;
import dev.slidegate.RateLimited;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.exception.GrpcExceptionHandler;
import org.springframework.grpc.server.security.AuthenticationProcessInterceptor;
import org.springframework.grpc.server.security.GrpcSecurity;
import org.springframework.http.HttpHeaders;
import org.springframework.security.config.Customizer;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;

@Timeout(120)
class GrpcTest {
  private static final Metadata.Key<String> PUSHBACK = key("grpc-retry-pushback-ms");

  private final int port = Application.freePort();
  private final ManagedChannel channel =
      ManagedChannelBuilder.forAddress("127.0.0.1", port).usePlaintext().build();

  @AfterEach
  void closeChannel() {
    channel.shutdownNow();
  }

  private static Metadata.Key<String> key(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  private Application start(String libraries, String properties, Class<?>... beans) {
    String address = Application.isBoot3() ? "127.0.0.1:" : "127.0.0.1\nspring.grpc.server.port=";
    return new Application(
        libraries, "spring.grpc.server.address=" + address + port + "\n" + properties, beans);
  }

  private ClientCall<StringValue, StringValue> call(
      MethodDescriptor<StringValue, StringValue> method, String header, String value) {
    Metadata metadata = new Metadata();
    metadata.put(key(header), value);
    return ClientInterceptors.intercept(
            channel, MetadataUtils.newAttachHeadersInterceptor(metadata))
        .newCall(method, CallOptions.DEFAULT);
  }

  private String quote(String header, String value) {
    return ClientCalls.blockingUnaryCall(
            call(QuotesGrpc.GET, header, value), StringValue.of("ACME"))
        .getValue();
  }

  private StatusRuntimeException third(String header, String value) {
    assertThat(List.of(quote(header, value), quote(header, value))).containsOnly("ACME is at 42");
    return catchThrowableOfType(StatusRuntimeException.class, () -> quote(header, value));
  }

  static class CatchAll {
    @Bean
    GrpcExceptionHandler catchAll() {
      return failure -> Status.INTERNAL.asException();
    }
  }

  @Test
  void eachTenantHasItsOwnLimitAndHearsHowLongToWait() {
    try (Application application =
        start(
            "grpc",
            "slidegate.policies.quotes.algorithm=sliding-log",
            QuoteService.class,
            CatchAll.class)) {
      for (String tenant : List.of("acme", "initech")) {
        StatusRuntimeException refusal = third("x-tenant", tenant);

        assertThat(refusal.getStatus().getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(refusal.getStatus().getDescription())
            .isEqualTo("Too many requests. Please try again in 60 seconds.");
        assertThat(refusal.getTrailers().get(PUSHBACK)).isEqualTo("60000");
      }
      assertThat(application.complaints).isEmpty();

      application.limiter("quotes").override("acme", "0/1m", null);
      assertThat(
              catchThrowableOfType(StatusRuntimeException.class, () -> quote("x-tenant", "acme"))
                  .getTrailers()
                  .get(PUSHBACK))
          .isEqualTo("-1");
    }
  }

  @Test
  void whereHttpHas503ItIsUnavailable() {
    try (Application application =
        start("grpc", "slidegate.policies.quotes.outbound=true", QuoteService.class)) {
      assertThat(third("x-tenant", "acme").getStatus().getCode())
          .isEqualTo(Status.Code.UNAVAILABLE);
      assertThat(application.complaints).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"'', 127.0.0.1", "slidegate.http.trusted-proxies=127.0.0.1, 203.0.113.7"})
  void theAddressIsThePeersOrTheOneThatATrustedProxyNames(String trust, String client) {
    try (Application application =
        start("grpc", "slidegate.policies.quotes.key=ip\n" + trust, QuoteService.class)) {
      assertThat(third("x-forwarded-for", "203.0.113.7")).isNotNull();
      assertThat(application.limiter("quotes").peek(client).remaining()).isZero();
    }
  }

  static class Users {
    @Bean
    UserDetailsService users() {
      return new InMemoryUserDetailsManager(
          User.withUsername("ann").password("{noop}secret").build());
    }

    @Bean
    @GlobalServerInterceptor
    AuthenticationProcessInterceptor basic(GrpcSecurity security) throws Exception {
      return security
          .authorizeRequests(calls -> calls.allRequests().authenticated())
          .httpBasic(Customizer.withDefaults())
          .build();
    }
  }

  @Test
  void thePrincipalIsTheCallsUser() {
    try (Application application =
        start(
            "grpc security",
            "slidegate.policies.quotes.key=principal",
            QuoteService.class,
            Users.class)) {
      assertThat(
              third("authorization", "Basic " + HttpHeaders.encodeBasicAuth("ann", "secret", UTF_8))
                  .getStatus()
                  .getCode())
          .isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
      assertThat(application.limiter("quotes").peek("ann").remaining()).isZero();
    }
  }

  /** Notes how the other side ended a stream. */
  private static class Ends implements StreamObserver<StringValue> {
    final CompletableFuture<Status> status = new CompletableFuture<>();

    @Override
    public void onNext(StringValue value) {}

    @Override
    public void onError(Throwable failure) {
      status.complete(Status.fromThrowable(failure));
    }

    @Override
    public void onCompleted() {
      status.complete(Status.OK);
    }
  }

  @RateLimited("quotes")
  static class Follows extends QuotesGrpc.QuotesImplBase {
    @Override
    public StreamObserver<StringValue> follow(StreamObserver<StringValue> responses) {
      Ends requests = new Ends();
      var unused =
          requests.status.thenAccept(
              status -> {
                if (status.isOk()) {
                  responses.onCompleted();
                }
              });
      return requests;
    }
  }

  @Test
  void aStreamHoldsItsPlaceUntilItIsClosedOrCancelled() {
    try (Application application =
        start("grpc", "slidegate.policies.quotes.limit=1 concurrent", Follows.class)) {
      for (Consumer<StreamObserver<StringValue>> end :
          List.<Consumer<StreamObserver<StringValue>>>of(
              StreamObserver::onCompleted, open -> open.onError(new IOException()))) {
        StreamObserver<StringValue> open =
            ClientCalls.asyncBidiStreamingCall(
                call(QuotesGrpc.FOLLOW, "x-tenant", "acme"), new Ends());
        soon().until(() -> application.gauge("in.flight", "quotes") == 1);

        Ends second = new Ends();
        ClientCalls.asyncBidiStreamingCall(call(QuotesGrpc.FOLLOW, "x-tenant", "acme"), second)
            .onNext(StringValue.of("ACME"));
        assertThat(second.status.join().getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);

        end.accept(open);
        soon().until(() -> application.gauge("in.flight", "quotes") == 0);
      }
      assertThat(application.errors()).isEmpty();
    }
  }
}
