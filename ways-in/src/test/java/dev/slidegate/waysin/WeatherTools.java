package dev.slidegate.waysin;

import dev.slidegate.RateLimited;
import org.springframework.ai.mcp.annotation.McpTool;
import org.springframework.stereotype.Service;

@Service
class WeatherTools {
  @McpTool(description = "Tells tomorrow's weather in a city")
  @RateLimited("forecasts")
  public String forecast(String city) {
    return "Rain in " + city;
  }
}
