package dev.slidegate.internal.servlet;

import dev.slidegate.internal.key.Addresses;
import inet.ipaddr.IPAddress;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Finds the client behind trusted proxies. It starts at the peer, and believes each trusted hop
 * about the one before it. It reads the container's own request, because Spring's
 * ForwardedHeaderFilter puts the leftmost entry, which anyone can write, in the peer's place.
 */
final class ClientAddresses {
  private static final Log LOG = LogFactory.getLog(ClientAddresses.class);

  /** A container that reads forwarding headers itself may report any text as the peer. */
  private static final Client UNKNOWN = new Client("unknown", false);

  private final HttpSettings settings;
  private final boolean serverForwards;
  private final AtomicBoolean warned;

  record Client(String key, boolean exempt) {}

  ClientAddresses(HttpSettings settings, boolean serverForwards) {
    this.settings = settings;
    this.serverForwards = serverForwards;
    this.warned = new AtomicBoolean(serverForwards);
  }

  boolean mayBeExempt() {
    return !settings.exemptIps().isEmpty();
  }

  Client of(HttpServletRequest wrapped) {
    HttpServletRequest request = unwrap(wrapped);
    String peer = Objects.requireNonNullElse(request.getRemoteAddr(), "");
    if (!serverForwards && settings.trustedProxies().isEmpty() && !mayBeExempt()) {
      warnIfForwarded(request);
      return new Client(
          settings.addresses().key(peer.indexOf(':') < 0 ? peer : ForwardedHops.host(peer)), false);
    }
    IPAddress client = Addresses.parse(ForwardedHops.host(peer));
    if (client == null) {
      return UNKNOWN;
    }
    if (isIn(settings.trustedProxies(), client)) {
      client = behind(client, request);
    } else {
      warnIfForwarded(request);
    }
    return new Client(settings.addresses().key(client), isIn(settings.exemptIps(), client));
  }

  private IPAddress behind(IPAddress trustedPeer, HttpServletRequest request) {
    String header = settings.clientIpHeader();
    IPAddress client = trustedPeer;
    for (String hop :
        ForwardedHops.nearestFirst(header, Collections.list(request.getHeaders(header)))) {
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

  private void warnIfForwarded(HttpServletRequest request) {
    if (!warned.get()
        && request.getHeader(settings.clientIpHeader()) != null
        && !warned.getAndSet(true)) {
      LOG.warn(
          "Ignoring "
              + settings.clientIpHeader()
              + " from "
              + request.getRemoteAddr()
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

  private static HttpServletRequest unwrap(HttpServletRequest request) {
    return request instanceof ServletRequestWrapper wrapper
            && wrapper.getRequest() instanceof HttpServletRequest inner
        ? unwrap(inner)
        : request;
  }
}
