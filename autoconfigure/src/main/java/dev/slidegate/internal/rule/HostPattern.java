package dev.slidegate.internal.rule;

import dev.slidegate.internal.key.Addresses;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.SettingException;
import inet.ipaddr.IPAddress;
import java.net.IDN;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * One of a policy's {@code hosts}.
 *
 * @param name in the form of {@link #normalize}, with {@code *.} in front for all names below it
 * @param port null for any
 */
public record HostPattern(String name, @Nullable Integer port) {
  private static final Pattern FORM =
      Pattern.compile("(\\*\\.)?([^\\s/:*@?#\\[\\]]+|\\[[\\p{XDigit}:.]+])(?::(\\d+))?");

  public static HostPattern parse(String text) {
    Matcher parts = FORM.matcher(text);
    String name = parts.matches() ? normalize(parts.group(2)) : "";
    if (!name.matches("[\\w-]+(\\.[\\w-]+)*|\\[.+]")) {
      throw new SettingException(
          "is no host",
          "Write a name with no scheme or path, such as api.partner.example or \"*.cdn.example:8443\". Narrow it with paths.");
    }
    return new HostPattern(
        parts.group(1) == null ? name : "*." + name,
        parts.group(3) == null ? null : (int) Numbers.parse(parts.group(3), 1, 65_535));
  }

  /** The one spelling of a host: in ASCII and lower case, with no final dot. */
  public static String normalize(String host) {
    if (host.startsWith("[")) {
      IPAddress address = Addresses.parse(host.substring(1, host.length() - 1));
      return address == null ? "" : "[" + address.toCanonicalString() + "]";
    }
    try {
      return StringUtils.trimTrailingCharacter(IDN.toASCII(host, IDN.ALLOW_UNASSIGNED), '.')
          .toLowerCase(Locale.ROOT);
    } catch (IllegalArgumentException noName) {
      return "";
    }
  }

  /** Takes a host in the form of {@link #normalize}. */
  public boolean matches(String host, int actualPort) {
    return (port == null || port == actualPort)
        && (name.startsWith("*") ? host.endsWith(name.substring(1)) : host.equals(name));
  }

  @Override
  public String toString() {
    return port == null ? name : name + ":" + port;
  }
}
