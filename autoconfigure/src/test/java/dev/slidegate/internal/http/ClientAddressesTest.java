package dev.slidegate.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.key.Addresses;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientAddressesTest {
  private record Proxy(String line) implements Peer {
    @Override
    public String address() {
      return "127.0.0.1";
    }

    @Override
    public List<String> forwardingLines() {
      return List.of(line);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "CloudFront-Viewer-Address, 198.51.100.10:46532, 198.51.100.10",
    "CloudFront-Viewer-Address, 2001:db8:85a3:0:0:8a2e:370:7334:46532, 2001:db8:85a3::/64",
    "cloudfront-viewer-address, 2001:db8::5:6:7:8:443, 2001:db8::/64",
    "CloudFront-Viewer-Address, 2001:db8:1:2:::1024, 2001:db8:1:2::/64",
    "CloudFront-Viewer-Address, [2001:db8:1:2::9]:1024, 2001:db8:1:2::/64",
    "CF-Connecting-IP, 2001:db8:1:2::443, 2001:db8:1:2::/64",
    "True-Client-IP, 198.51.100.10, 198.51.100.10",
    "Fastly-Client-IP, 2001:DB8:1:2:3:4:5:6, 2001:db8:1:2::/64",
    "X-Forwarded-For, 198.51.100.10:5000, 198.51.100.10",
    "X-Forwarded-For, 2001:db8:1:2:3:4:5:6:443, 2001:db8:1:2::/64",
    "X-Forwarded-For, 2001:db8:1:2::6:50443, 2001:db8:1:2::/64"
  })
  void eachFormThatACdnSendsNamesTheClient(String header, String line, String key) {
    HttpSettings settings =
        new HttpSettings(
            HeaderStyle.NONE,
            List.of(Addresses.parseRange("127.0.0.1")),
            header,
            List.of(),
            new Addresses(64));
    assertThat(new ClientAddresses(settings, null).of(new Proxy(line)).key()).isEqualTo(key);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"X-Forwarded-For | 203.0.113.7:99", "Forwarded | by=x;for=203.0.113.7"})
  void nothingThatAClientWritesChangesWhatTheProxyAdded(String header, String added) {
    String[] pieces = {
      "for=",
      "\"",
      "\\",
      ";",
      ",",
      " ",
      "[",
      "]",
      ":",
      "::",
      "1",
      "10.0.0.1",
      "ffff",
      ".",
      "/",
      "%",
      "-",
      "*",
      "=",
      "é",
      "\t",
      "0x",
      "_"
    };
    HttpSettings settings =
        new HttpSettings(
            HeaderStyle.NONE,
            List.of(Addresses.parseRange("127.0.0.1")),
            header,
            List.of(),
            new Addresses(64));
    ClientAddresses addresses = new ClientAddresses(settings, null);
    Function<String, String> clientOf = value -> addresses.of(new Proxy(value)).key();
    Random random = new Random(11);
    for (int i = 0; i < 20_000; i++) {
      String junk =
          random
              .ints(random.nextInt(9), 0, pieces.length)
              .mapToObj(index -> pieces[index])
              .collect(Collectors.joining());

      assertThat(clientOf.apply(junk + ", " + added)).as(junk).isEqualTo("203.0.113.7");
      assertThat(clientOf.apply(junk)).as(junk).matches("(\\d+\\.){3}\\d+|[0-9a-f:]+/64");
    }
  }

  @Test
  void moreClientsThanAreRememberedEachKeepTheirOwnKey() {
    ClientAddresses addresses =
        new ClientAddresses(
            new HttpSettings(
                HeaderStyle.NONE,
                List.of(Addresses.parseRange("127.0.0.1")),
                "X-Forwarded-For",
                List.of(Addresses.parseRange("10.0.7.0/24")),
                new Addresses(64)),
            null);
    for (int i = 0; i < 20_000; i++) {
      int subnet = i % 10_000 / 250;
      String client = "10.0." + subnet + "." + i % 250;
      assertThat(addresses.of(new Proxy(client)))
          .isEqualTo(new ClientAddresses.Client(client, subnet == 7));
    }
  }
}
