package dev.slidegate.internal.grpc;

import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.http.RemoteCalls;
import io.grpc.BindableService;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** A gRPC call, which ends when it is closed or cancelled and not when its method returns. */
final class GrpcExchange implements Exchange {
  private final ServerCall<?, ?> call;
  private final Metadata metadata;
  private final Supplier<RemoteCalls.Client> client;
  private final CompletableFuture<Ending> ended = new CompletableFuture<>();

  GrpcExchange(ServerCall<?, ?> call, Metadata metadata, RemoteCalls remote) {
    this.call = call;
    this.metadata = metadata;
    this.client =
        SingletonSupplier.of(
            () ->
                remote.client(
                    call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR), this::lines));
  }

  @Override
  public Object request() {
    return call;
  }

  @Override
  public String client() {
    return client.get().key();
  }

  @Override
  public boolean isExempt() {
    return client.get().exempt();
  }

  @Override
  public @Nullable String header(String name) {
    List<String> lines = lines(name);
    return lines.isEmpty() ? null : lines.get(0);
  }

  private List<String> lines(String name) {
    String key = name.toLowerCase(Locale.ROOT);
    if (!metadata.keys().contains(key)) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    if (key.endsWith(Metadata.BINARY_HEADER_SUFFIX)) {
      Objects.requireNonNull(metadata.getAll(Metadata.Key.of(key, Metadata.BINARY_BYTE_MARSHALLER)))
          .forEach(bytes -> lines.add(Base64.getEncoder().encodeToString(bytes)));
    } else {
      Objects.requireNonNull(
              metadata.getAll(Metadata.Key.of(key, Metadata.ASCII_STRING_MARSHALLER)))
          .forEach(lines::add);
    }
    return lines;
  }

  @Override
  public boolean isHandledBy(Method method) {
    String called = Objects.requireNonNullElse(call.getMethodDescriptor().getBareMethodName(), "");
    return BindableService.class.isAssignableFrom(method.getDeclaringClass())
        && method.getName().replace("_", "").equalsIgnoreCase(called.replace("_", ""));
  }

  @Override
  public boolean onEnd(Consumer<Ending> listener) {
    var unused = ended.thenAccept(listener);
    return true;
  }

  /** Only the first end counts. */
  void end(Status status, boolean refused) {
    Ending.Outcome own = status.isOk() ? Ending.Outcome.SUCCESS : Ending.Outcome.FAILURE;
    ended.complete(
        new Ending(
            refused ? Ending.Outcome.REFUSED : own,
            status.getCode().value(),
            null,
            status.isOk() ? null : status.asException()));
  }
}
