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

  /** No real chain is this long, and only its right end is ever believed. */
  private static final int MAX_HOPS = 64;

  private static final int MAX_CACHED_LENGTH = 64;

  private final HttpSettings settings;
  private final boolean serverForwards;

  /** Whether the server applies one header, and leaves the one that names the client untouched. */
  private final boolean besideServer;

  private final AtomicBoolean warned = new AtomicBoolean();

  /**
   * The hop last read under each hash. Hops are immutable, so a race costs only a second reading.
   */
  private final @Nullable Hop[] recent = new Hop[4096];

  private record Hop(String text, Client client, boolean trusted) {}

  record Client(String key, boolean exempt) {}

  ClientAddresses(HttpSettings settings, @Nullable String serverHeader) {
    this.settings = settings;
    this.serverForwards = serverHeader != null;
    this.besideServer = serverForwards && !settings.clientIpHeader().equalsIgnoreCase(serverHeader);
  }

  boolean mayBeExempt() {
    return !settings.exemptIps().isEmpty();
  }

  Client of(Peer peer) {
    String address = peer.address();
    if (!serverForwards
        && settings.trustedProxies().isEmpty()
        && !mayBeExempt()
        && address.indexOf(':') < 0) {
      warnIfForwarded(peer, address);
      return new Client(address, false);
    }
    // The server may have put a CDN's public address in the place of the trusted proxy's.
    String socket = besideServer ? peer.socketAddress() : null;
    Hop hop = read(address);
    if (hop.trusted || (socket != null && read(socket).trusted)) {
      return Objects.requireNonNullElse(named(peer), hop.client);
    }
    warnIfForwarded(peer, socket != null ? socket : address);
    return hop.client;
  }

  /**
   * The client that a trusted peer names, if it names one. The header is split at every comma, even
   * between quotes, so that a quote which the client left open cannot swallow a proxy's entry.
   */
  private @Nullable Client named(Peer peer) {
    List<String> lines = peer.forwardingLines();
    String all = lines.size() == 1 ? lines.get(0) : String.join(",", lines);
    Client client = null;
    for (int end = all.length(), hops = 0; end > 0 && hops < MAX_HOPS; ) {
      int comma = all.lastIndexOf(',', end - 1);
      String element = all.substring(comma + 1, end);
      end = comma;
      if (!element.isBlank()) {
        Hop hop = read(ForwardedHops.node(settings.clientIpHeader(), element));
        if (!hop.trusted) {
          return hop.client.equals(UNKNOWN) ? client : hop.client;
        }
        client = hop.client;
        hops++;
      }
    }
    return client;
  }

  private Hop read(String node) {
    int hash = node.hashCode();
    int slot = (hash ^ (hash >>> 12)) & (recent.length - 1);
    Hop hop = recent[slot];
    if (hop == null || !hop.text.equals(node)) {
      IPAddress address = Addresses.parse(ForwardedHops.host(node));
      hop =
          address == null
              ? new Hop(node, UNKNOWN, false)
              : new Hop(
                  node,
                  new Client(
                      settings.addresses().key(address), isIn(settings.exemptIps(), address)),
                  isIn(settings.trustedProxies(), address));
      if (node.length() <= MAX_CACHED_LENGTH) {
        recent[slot] = hop;
      }
    }
    return hop;
  }

  private void warnIfForwarded(Peer peer, String address) {
    if (!warned.get() && !peer.forwardingLines().isEmpty() && !warned.getAndSet(true)) {
      LOG.warn(
          "Ignoring "
              + settings.clientIpHeader()
              + " from "
              + address
              + ". If that is your proxy, all its clients share one limit until you add it to"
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
