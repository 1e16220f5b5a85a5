package dev.slidegate.internal.http;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The other end of a request's connection, and what it sent, before Spring rewrites either. */
public interface Peer {

  /** The address that the server reports. One that applies forwarding headers may give any text. */
  String address();

  /** The address that the socket is connected to, where the server still tells. */
  default @Nullable String socketAddress() {
    return null;
  }

  /** The lines of the header in which trusted proxies name the client. */
  List<String> forwardingLines();
}
