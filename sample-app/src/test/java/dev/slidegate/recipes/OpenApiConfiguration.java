package dev.slidegate.recipes;

import io.swagger.v3.oas.models.headers.Header;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import org.springdoc.core.customizers.GlobalOperationCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class OpenApiConfiguration {
  @Bean
  GlobalOperationCustomizer tooManyRequests() {
    Header retryAfter = new Header().description("Seconds to wait").schema(new IntegerSchema());
    ApiResponse refusal =
        new ApiResponse()
            .description("Too many requests")
            .addHeaderObject("Retry-After", retryAfter);
    return (operation, handler) -> {
      operation.getResponses().addApiResponse("429", refusal);
      return operation;
    };
  }
}
