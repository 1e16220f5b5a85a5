package dev.slidegate.internal.http;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.admission.ShutdownException;
import dev.slidegate.internal.rule.InvalidCostException;
import dev.slidegate.internal.rule.Rules;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets protocols other than plain HTTP name their clients and word their refusals as HTTP does. */
public final class RemoteCalls {
  private final HttpSupport http;

  public RemoteCalls(HttpSettings settings, Rules rules) {
    this.http = new HttpSupport(settings, null, rules);
  }

  /**
   * A remote caller.
   *
   * @param key its address as a key
   */
  public record Client(String key, boolean exempt) {}

  /** The peer or, if that is a trusted proxy, the client that its headers name. */
  public Client client(@Nullable SocketAddress peer, Function<String, List<String>> headers) {
    String address =
        peer instanceof InetSocketAddress socket && socket.getAddress() != null
            ? socket.getAddress().getHostAddress()
            : "unknown";
    ClientAddresses.Client client =
        http.addresses.of(
            new Peer() {
              @Override
              public String address() {
                return address;
              }

              @Override
              public List<String> forwardingLines() {
                return headers.apply(http.settings().clientIpHeader());
              }
            });
    return new Client(client.key(), client.exempt());
  }

  /** The headers of a refusal over HTTP. */
  public List<String> headerNames() {
    return List.of(http.headers.names().split(", ", -1));
  }

  /** Null for an exception that is not Slidegate's to answer. */
  public @Nullable Refusal refusalOf(Throwable thrown) {
    Throwable cause = Ending.unwrap(thrown);
    boolean own =
        cause instanceof RateLimitExceededException
            || cause instanceof InvalidCostException
            || cause instanceof ShutdownException;
    return own ? http.refusals().of(cause) : null;
  }
}
