package dev.slidegate.waysin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.mcp.annotation.McpTool;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.method.MethodToolCallbackProvider;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;

@Timeout(120)
class McpTest {
  public static class PlainTools {
    @Tool(description = "Tells the tides")
    @RateLimited("forecasts")
    public String tides(String city) {
      return "High in " + city;
    }
  }

  static class Callbacks {
    @Bean
    ToolCallbackProvider callbacks(PlainTools tools) {
      return MethodToolCallbackProvider.builder().toolObjects(tools).build();
    }
  }

  static class ReactiveTools {
    @McpTool(description = "Tells tomorrow's weather in a city")
    @RateLimited("forecasts")
    public Mono<String> forecast(String city) {
      return Mono.just("Rain in " + city);
    }
  }

  private static Application start(String properties, Class<?>... beans) {
    return new Application(
        ".ai.",
        "spring.main.web-application-type=servlet\nslidegate.policies.forecasts.algorithm=sliding-log\n"
            + properties,
        beans);
  }

  /** Each tool has a key of its own, so a shared key would refuse the first call of the second. */
  private static void assertThirdCallIsToldToWait(Application application, String tool) {
    McpClientTransport transport =
        HttpClientStreamableHttpTransport.builder("http://127.0.0.1:" + application.port())
            .addHttpRequestCustomizer(
                (request, method, uri, body, context) -> request.header("X-API-Key", tool))
            .build();
    try (McpSyncClient client = McpClient.sync(transport).build()) {
      client.initialize();
      List<McpSchema.CallToolResult> results =
          Stream.generate(
                  () ->
                      client.callTool(
                          McpSchema.CallToolRequest.builder(tool)
                              .arguments(Map.of("city", "Bergen"))
                              .build()))
              .limit(3)
              .toList();

      assertThat(results)
          .as("%s", results)
          .extracting(McpSchema.CallToolResult::isError)
          .containsExactly(false, false, true);
      assertThat(((McpSchema.TextContent) results.get(2).content().get(0)).text())
          .matches(
              "(Error invoking method: )?Too many requests.\\sPlease try again in 60 seconds.");
      assertThat(application.limiter("forecasts").peek(tool).remaining()).isZero();
      assertThat(application.errors()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"streamable", "stateless"})
  void aToolSaysOnceHowLongToWait(String protocol) {
    try (Application application =
        start(
            "spring.ai.mcp.server.protocol=" + protocol,
            WeatherTools.class,
            PlainTools.class,
            Callbacks.class)) {
      assertThirdCallIsToldToWait(application, "forecast");
      assertThirdCallIsToldToWait(application, "tides");
    }
  }

  @Test
  void soDoesAnAsynchronousOne() {
    try (Application application =
        start(
            "spring.ai.mcp.server.protocol=streamable\nspring.ai.mcp.server.type=async",
            ReactiveTools.class)) {
      assertThirdCallIsToldToWait(application, "forecast");
    }
  }
}
