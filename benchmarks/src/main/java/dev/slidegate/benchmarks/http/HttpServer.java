package dev.slidegate.benchmarks.http;

import dev.slidegate.benchmarks.harness.Boot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.boot.WebApplicationType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** One handler on two paths: /admitted has a limit that is never reached, /refused one that is. */
public final class HttpServer {
  private HttpServer() {}

  @RestController
  static class Handler {
    @GetMapping({"/admitted", "/refused", "/api/{tenant}/r1/{id}"})
    Map<String, String> hello() {
      return Map.of("message", "hello");
    }
  }

  /**
   * Takes the library that limits, or "none", the number of policies for other paths, the trusted
   * proxies, and the port.
   */
  public static void main(String[] arguments) {
    List<String> properties = new ArrayList<>(Boot.BUCKET4J_CACHE);
    properties.addAll(
        List.of(
            "server.address=127.0.0.1",
            "server.port=" + arguments[3],
            "slidegate.http.trusted-proxies=" + arguments[2]));
    properties.addAll(limit(0, "admitted", 1_000_000_000, "seconds"));
    properties.addAll(limit(1, "refused", 1, "hours"));
    for (int other = 0; other < Integer.parseInt(arguments[1]); other++) {
      String policy = "slidegate.policies.other" + other + ".";
      String paths = (other % 2 == 0 ? "/api/r" : "/api/{tenant}/r") + other + "/**";
      properties.addAll(
          List.of(policy + "paths=" + paths, policy + "key=ip", policy + "limit=1000000000/1s"));
    }
    Boot.start(arguments[0], WebApplicationType.SERVLET, properties, Handler.class);
  }

  private static List<String> limit(int index, String path, int count, String unit) {
    String ours = "slidegate.policies." + path + ".";
    String theirs = "bucket4j.filters[" + index + "].";
    return List.of(
        ours + "paths=/" + path,
        ours + "key=ip",
        ours + "limit=" + count + "/" + unit,
        theirs + "cache-name=buckets",
        theirs + "url=/" + path,
        theirs + "rate-limits[0].cache-key=getRemoteAddr()",
        theirs + "rate-limits[0].bandwidths[0].capacity=" + count,
        theirs + "rate-limits[0].bandwidths[0].time=1",
        theirs + "rate-limits[0].bandwidths[0].unit=" + unit);
  }
}
