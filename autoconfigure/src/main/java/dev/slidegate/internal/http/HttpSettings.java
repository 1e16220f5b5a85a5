package dev.slidegate.internal.http;

import dev.slidegate.internal.key.Addresses;
import inet.ipaddr.IPAddress;
import java.util.List;

/** The checked {@code slidegate.http} settings. */
public record HttpSettings(
    HeaderStyle headers,
    List<IPAddress> trustedProxies,
    String clientIpHeader,
    List<IPAddress> exemptIps,
    Addresses addresses) {}
