package dev.slidegate.internal.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;

/** Spring's HTTP clients. The classes of each are loaded only once the application builds one. */
public enum ClientKind {
  REST_CLIENT("restclient.RestClientCustomizer", "web.client.RestClientCustomizer") {
    @Override
    void install(Supplier<OutboundLimits> limits, Object builder) {
      ((RestClient.Builder) builder)
          .requestInterceptors(interceptors -> LimitingInterceptor.install(limits, interceptors));
    }
  },

  REST_TEMPLATE("restclient.RestTemplateCustomizer", "web.client.RestTemplateCustomizer") {
    @Override
    @SuppressWarnings("removal") // Applications use it for as long as Spring has it.
    void install(Supplier<OutboundLimits> limits, Object client) {
      RestTemplate template = (RestTemplate) client;
      List<ClientHttpRequestInterceptor> interceptors = new ArrayList<>(template.getInterceptors());
      LimitingInterceptor.install(limits, interceptors);
      template.setInterceptors(interceptors);
    }
  },

  WEB_CLIENT("webclient.WebClientCustomizer", "web.reactive.function.client.WebClientCustomizer") {
    @Override
    void install(Supplier<OutboundLimits> limits, Object builder) {
      ((WebClient.Builder) builder).filters(filters -> LimitingFilter.install(limits, filters));
    }
  };

  private final String inBoot4;
  private final String inBoot3;

  ClientKind(String inBoot4, String inBoot3) {
    this.inBoot4 = inBoot4;
    this.inBoot3 = inBoot3;
  }

  /** Puts the limits on a builder, or on a RestTemplate. Doing it again adds nothing. */
  abstract void install(Supplier<OutboundLimits> limits, Object builder);

  /** Boot's callback for this kind, if the application has it. */
  public Optional<Class<?>> customizer(@Nullable ClassLoader classes) {
    return Stream.of(inBoot4, inBoot3)
        .map("org.springframework.boot."::concat)
        .filter(name -> ClassUtils.isPresent(name, classes))
        .findFirst()
        .map(name -> ClassUtils.resolveClassName(name, classes));
  }
}
