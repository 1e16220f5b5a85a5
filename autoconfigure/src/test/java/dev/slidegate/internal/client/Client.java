package dev.slidegate.internal.client;

import java.net.URI;
import java.util.function.Function;
import org.springframework.context.ApplicationContext;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.registry.ImportHttpServices;

/** The four kinds of client, each as an application gets it from Boot. */
enum Client {
  REST_CLIENT,
  REST_TEMPLATE,
  WEB_CLIENT,
  INTERFACE;

  interface Api {
    @GetExchange
    String get(URI uri);
  }

  @ImportHttpServices(group = "partner", types = Api.class)
  static class Services {}

  /** Gives the body of an answer, and throws for one that is no success. */
  @SuppressWarnings("removal")
  Function<URI, String> in(ApplicationContext context) {
    return switch (this) {
      case REST_CLIENT -> {
        RestClient client = context.getBean(RestClient.Builder.class).build();
        yield uri -> client.get().uri(uri).retrieve().body(String.class);
      }
      case REST_TEMPLATE -> {
        var template =
            context.getBean(org.springframework.boot.restclient.RestTemplateBuilder.class).build();
        yield uri -> template.getForObject(uri, String.class);
      }
      case WEB_CLIENT -> {
        WebClient client = context.getBean(WebClient.Builder.class).build();
        yield uri -> client.get().uri(uri).retrieve().bodyToMono(String.class).block();
      }
      case INTERFACE -> context.getBean(Api.class)::get;
    };
  }
}
