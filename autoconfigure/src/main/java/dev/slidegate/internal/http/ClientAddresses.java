package dev.slidegate.internal.http;

import dev.slidegate.internal.key.Addresses;
import inet.ipaddr.IPAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Finds the client behind trusted proxies. It starts at the peer, and believes each trusted hop
 * about the one before it.
 */
final class ClientAddresses {
  private static final Log LOG = LogFactory.getLog(ClientAddresses.class);

  /** A container that reads forwarding headers itself may report any text as the peer. */
  private static final Client UNKNOWN = new Client("unknown", false);

  private final HttpSettings settings;
  private final boolean serverForwards;

  /** Whether the server applies one header, and leaves the one that names the client untouched. */
  private final boolean besideServer;

  private final AtomicBoolean warned;

  record Client(String key, boolean exempt) {}

  ClientAddresses(HttpSettings settings, @Nullable String serverHeader) {
    this.settings = settings;
    this.serverForwards = serverHeader != null;
    this.besideServer = serverForwards && !settings.clientIpHeader().equalsIgnoreCase(serverHeader);
    this.warned = new AtomicBoolean(serverForwards);
  }

  boolean mayBeExempt() {
    return !settings.exemptIps().isEmpty();
  }

  Client of(Peer peer) {
    String address = peer.address();
    if (!serverForwards && settings.trustedProxies().isEmpty() && !mayBeExempt()) {
      warnIfForwarded(peer);
      return new Client(
          settings
              .addresses()
              .key(address.indexOf(':') < 0 ? address : ForwardedHops.host(address)),
          false);
    }
    IPAddress client = besideServer ? namedBySocket(peer) : null;
    if (client == null) {
      client = Addresses.parse(ForwardedHops.host(address));
      if (client == null) {
        return UNKNOWN;
      }
      if (isIn(settings.trustedProxies(), client)) {
        client = Objects.requireNonNullElse(named(peer), client);
      } else {
        warnIfForwarded(peer);
      }
    }
    return new Client(settings.addresses().key(client), isIn(settings.exemptIps(), client));
  }

  /** The server may have put a CDN's public address in the place of the trusted proxy's. */
  private @Nullable IPAddress namedBySocket(Peer peer) {
    String socket = peer.socketAddress();
    IPAddress proxy = socket == null ? null : Addresses.parse(socket);
    return proxy != null && isIn(settings.trustedProxies(), proxy) ? named(peer) : null;
  }

  /** The client that a trusted peer names, if it names one. */
  private @Nullable IPAddress named(Peer peer) {
    String header = settings.clientIpHeader();
    IPAddress client = null;
    for (String hop : ForwardedHops.nearestFirst(header, peer.forwardingLines())) {
      IPAddress earlier = Addresses.parse(hop);
      if (earlier == null) {
        break;
      }
      client = earlier;
      if (!isIn(settings.trustedProxies(), client)) {
        break;
      }
    }
    return client;
  }

  private void warnIfForwarded(Peer peer) {
    if (!warned.get() && !peer.forwardingLines().isEmpty() && !warned.getAndSet(true)) {
      LOG.warn(
          "Ignoring "
              + settings.clientIpHeader()
              + " from "
              + peer.address()
              + ". If that"
              + " is your proxy, all its clients share one limit until you add it to"
              + " slidegate.http.trusted-proxies. This is logged once.");
    }
  }

  private static boolean isIn(List<IPAddress> ranges, IPAddress address) {
    for (IPAddress range : ranges) {
      if (range.contains(address)) {
        return true;
      }
    }
    return false;
  }
}
