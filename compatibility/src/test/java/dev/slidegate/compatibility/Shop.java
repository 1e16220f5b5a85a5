package dev.slidegate.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;

/** An application with one limited service, and whatever its classpath configures. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import(Shop.Stock.class)
public class Shop {

  public static class Stock {
    @RateLimited(limit = "1/1m", key = "#title.trim()", fallback = "unknown")
    public int copies(String title) {
      return 3;
    }

    int unknown(String title) {
      return -1;
    }
  }

  /** Starts it with these beans and properties, nothing stored, and a free port on loopback. */
  public static ConfigurableApplicationContext start(List<Class<?>> beans, String... properties) {
    return new SpringApplicationBuilder(beans.toArray(Class<?>[]::new))
        .sources(Shop.class)
        .properties(
            "server.port=0",
            "server.address=127.0.0.1",
            "slidegate.data-directory=target/data/" + UUID.randomUUID(),
            "management.endpoints.web.exposure.include=metrics,slidegate")
        .properties(properties)
        .run();
  }

  public static HttpResponse<String> get(ApplicationContext app, String path, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
            URI.create(
                "http://127.0.0.1:"
                    + app.getEnvironment().getProperty("local.server.port")
                    + path));
    if (headers.length > 0) {
      request.headers(headers);
    }
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .build()
        .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
        .join();
  }

  /** The names of the classes in this JVM. */
  public static List<String> loadedClasses() {
    Class<?>[] loaded = ByteBuddyAgent.install().getAllLoadedClasses();
    return Stream.of(loaded).map(Class::getName).toList();
  }

  public static void assertAbsent(String... classes) {
    assertThat(classes).noneMatch(name -> ClassUtils.isPresent(name, null));
  }
}
