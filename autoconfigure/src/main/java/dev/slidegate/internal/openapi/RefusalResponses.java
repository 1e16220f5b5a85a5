package dev.slidegate.internal.openapi;

import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.headers.Header;
import io.swagger.v3.oas.models.media.ArraySchema;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.responses.ApiResponses;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Writes a policy's refusal into an operation, beside whatever the application says there. */
final class RefusalResponses {
  private static final String PROBLEM = "application/problem+json";
  private static final Map<String, String> HEADERS =
      Map.of(
          "Retry-After", "Seconds to wait. Absent if waiting does not help",
          "RateLimit", "What is left of each limit",
          "RateLimit-Policy", "The limits that apply",
          "X-RateLimit-Limit", "The count of the tightest limit",
          "X-RateLimit-Remaining", "What is left of it",
          "X-RateLimit-Reset", "When it has room again, in seconds since the Unix epoch");

  private RefusalResponses() {}

  static void add(Operation operation, int status, String sentence, List<String> headers) {
    if (operation.getResponses() == null) {
      operation.setResponses(new ApiResponses());
    }
    ApiResponse own =
        operation.getResponses().getOrDefault(Integer.toString(status), new ApiResponse());
    String said = Objects.requireNonNullElse(own.getDescription(), "");
    if (own.get$ref() != null || said.contains(sentence)) {
      return;
    }
    // A copy, since a response from a controller advice is shared by all operations.
    ApiResponse response =
        new ApiResponse()
            .description((said + "\n\n" + sentence).strip())
            .content(own.getContent() != null ? own.getContent() : problem());
    response.setLinks(own.getLinks());
    response.setExtensions(own.getExtensions());
    for (String name : headers) {
      response.addHeaderObject(
          name,
          new Header()
              .description(HEADERS.get(name))
              .schema(
                  name.startsWith("RateLimit")
                      ? new StringSchema()
                      : new IntegerSchema().format(null)));
    }
    if (own.getHeaders() != null) {
      own.getHeaders().forEach(response::addHeaderObject);
    }
    operation.getResponses().addApiResponse(Integer.toString(status), response);
  }

  private static Content problem() {
    ObjectSchema body = new ObjectSchema();
    body.addProperty("type", new StringSchema().format("uri"));
    body.addProperty("title", new StringSchema());
    body.addProperty("status", new IntegerSchema());
    body.addProperty("detail", new StringSchema());
    body.addProperty("violated-policies", new ArraySchema().items(new StringSchema()));
    return new Content().addMediaType(PROBLEM, new MediaType().schema(body));
  }
}
