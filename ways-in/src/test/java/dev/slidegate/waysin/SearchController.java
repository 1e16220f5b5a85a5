package dev.slidegate.waysin;

import dev.slidegate.RateLimited;
import java.util.List;
import org.springframework.graphql.data.method.annotation.Argument;
import org.springframework.graphql.data.method.annotation.QueryMapping;
import org.springframework.stereotype.Controller;

@Controller
class SearchController {
  @QueryMapping
  @RateLimited("search")
  public List<String> search(@Argument String text) {
    return List.of("A book about " + text);
  }
}
