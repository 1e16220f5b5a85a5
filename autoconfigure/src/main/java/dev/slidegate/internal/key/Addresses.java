package dev.slidegate.internal.key;

import dev.slidegate.internal.text.SettingException;
import inet.ipaddr.AddressStringParameters.RangeParameters;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.IPAddressStringParameters;
import org.jspecify.annotations.Nullable;

/** IP addresses as keys. Only literals are read, so nothing is ever looked up in DNS. */
public record Addresses(int ipv6Prefix) {
  private static final int MAX_LITERAL_LENGTH = 100;
  private static final IPAddressStringParameters LITERALS =
      new IPAddressStringParameters.Builder()
          .allowEmpty(false)
          .allowAll(false)
          .allowSingleSegment(false)
          .allow_inet_aton(false)
          .allowPrefixOnly(false)
          .setRangeOptions(RangeParameters.NO_RANGE)
          .toParams();

  /** Reads one address, or returns null. An IPv4 address in IPv6 clothing comes out as IPv4. */
  public static @Nullable IPAddress parse(String text) {
    return text.contains("/") ? null : literal(text);
  }

  /** Reads an address or a CIDR range of the configuration. */
  public static IPAddress parseRange(String text) {
    IPAddress range = literal(text);
    if (range == null) {
      throw new SettingException(
          "is no IP address or CIDR range",
          "Write it like 203.0.113.7, 10.0.0.0/8 or 2001:db8::/32. Host names are not looked up.");
    }
    return range.toPrefixBlock();
  }

  private static @Nullable IPAddress literal(String text) {
    IPAddress address =
        text.length() > MAX_LITERAL_LENGTH
            ? null
            : new IPAddressString(text, LITERALS).getAddress();
    if (address == null || address.isIPv4()) {
      return address;
    }
    return address.toIPv6().isIPv4Mapped() ? address.toIPv4() : address.toIPv6().removeZone();
  }

  /** An IPv4 address itself, and an IPv6 address's subnet. */
  public String key(IPAddress address) {
    return (address.isIPv4() ? address : address.toPrefixBlock(ipv6Prefix)).toCanonicalString();
  }

  /** The key for text that may be an address, and otherwise the text. */
  public String key(String text) {
    IPAddress address = text.indexOf(':') < 0 ? null : parse(text);
    return address == null ? text : key(address);
  }
}
