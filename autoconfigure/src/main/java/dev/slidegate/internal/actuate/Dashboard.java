package dev.slidegate.internal.actuate;

import dev.slidegate.internal.text.Digests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.core.io.ClassPathResource;

/*
 * Joins the page, its style and its scripts into one answer, so that all of it stands under the
 * endpoint's own exposure and security. An actuator operation cannot set headers, so the
 * Content-Security-Policy is a meta tag. It allows exactly this style and script, by their hashes.
 */
final class Dashboard {
  static final String FOLDER = "dev/slidegate/dashboard/";

  /** In the order in which they are joined. They share one scope. */
  private static final List<String> SCRIPTS =
      List.of(
          "page.js",
          "api.js",
          "answers.js",
          "chart.js",
          "history.js",
          "policies.js",
          "figures.js",
          "lists.js",
          "reading.js",
          "key-actions.js",
          "billing.js",
          "search.js",
          "change.js",
          "dashboard.js");

  private final String page;

  Dashboard() {
    String style = read("dashboard.css");
    String script = SCRIPTS.stream().map(Dashboard::read).collect(Collectors.joining());
    page =
        read("dashboard.html")
            .replace("{{style-hash}}", hash(style))
            .replace("{{script-hash}}", hash(script))
            .replace("{{style}}", style)
            .replace("{{script}}", script);
  }

  String page() {
    return page;
  }

  private static String read(String name) {
    try {
      // A browser hashes the text after it has made its line ends the same.
      return new ClassPathResource(FOLDER + name, Dashboard.class.getClassLoader())
          .getContentAsString(StandardCharsets.UTF_8)
          .replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String hash(String text) {
    byte[] digest = Digests.sha256().digest(text.getBytes(StandardCharsets.UTF_8));
    return "sha256-" + Base64.getEncoder().encodeToString(digest);
  }
}
