package dev.slidegate.internal.http.servers;

import static dev.slidegate.support.App.header;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.support.App;
import java.net.http.HttpResponse;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** An application on a cloud platform, behind a CDN and an ingress, with versions in its paths. */
class DeployedTest extends OnEachServer {
  private static final String VIEWER = "CloudFront-Viewer-Address";

  @RestController
  static class Api {
    @GetMapping(path = "/api/{version}/x", version = "1")
    String first() {
      return "1";
    }

    @GetMapping(path = "/api/{version}/x", version = "2")
    String second() {
      return "2";
    }
  }

  @Override
  App start(App.Server server) {
    // Jetty would believe any client's forwarding headers, which stops the start.
    return new App(
        server,
        (server == App.Server.JETTY ? "server.request.header.forwarded.strategy=framework\n" : "")
            + """
            spring.main.cloud-platform=kubernetes
            server.servlet.context-path=/shop
            spring.webflux.base-path=/shop
            spring.mvc.apiversion.use.path-segment=1
            spring.webflux.apiversion.use.path-segment=1
            slidegate.http.trusted-proxies=127.0.0.1
            slidegate.http.client-ip-header=CloudFront-Viewer-Address
            slidegate.http.headers=draft-12
            """
            + policies("old: paths=/api/v1/** | limit=1/1m, 100/1d | key=ip"),
        Api.class);
  }

  @Test
  void aPatternForOneSpellingOfAVersionIsForAll() {
    assertThat(
            statusesOf(
                "/shop/api/1/x",
                "/shop/api/v1/x",
                "/shop/api/v1.0/x",
                "/shop/api/V01.0.0/x",
                "/shop/api/v2/x",
                "/shop/api/2/x"))
        .containsExactly(200, 429, 429, 429, 200, 200);
  }

  @Test
  void eachClientBehindTheCdnIsCountedByItself() {
    assertThat(
            Stream.of(
                    "203.0.113.1:5000",
                    "203.0.113.2:5000",
                    "2001:db8:0:1:0:0:0:1:5000",
                    "203.0.113.1:6000",
                    "2001:db8:0:1::2:443")
                .map(
                    viewer ->
                        app.status(
                            "/shop/api/v1/x",
                            VIEWER,
                            viewer,
                            "X-Forwarded-For",
                            "192.0.2.9, 198.51.100.80")))
        .containsExactly(200, 200, 200, 429, 429);
  }

  @Test
  void draft12HasItsOwnSpellingAndNamesTheExceededItems() {
    assertThat(header(app.get("/shop/api/v1/x"), "RateLimit"))
        .isEqualTo("\"old-1m\";a=0;w=60, \"old-1d\";a=99;w=86400");
    HttpResponse<String> refused = app.get("/shop/api/v1/x");
    assertThat(header(refused, "RateLimit-Policy"))
        .isEqualTo("\"old-1m\";q=1;w=60, \"old-1d\";q=100;w=86400");
    assertThat(refused.body()).contains("\"violated-policies\":[\"old-1m\"]");
  }
}
