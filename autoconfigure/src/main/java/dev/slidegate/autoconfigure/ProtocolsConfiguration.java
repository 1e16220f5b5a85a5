package dev.slidegate.autoconfigure;

import dev.slidegate.internal.aop.LimitedMethods;
import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.graphql.FieldErrors;
import dev.slidegate.internal.graphql.GraphQlRequests;
import dev.slidegate.internal.grpc.GrpcCalls;
import dev.slidegate.internal.http.RemoteCalls;
import dev.slidegate.internal.http.route.ActuatorPaths;
import dev.slidegate.internal.http.route.RouteTable;
import dev.slidegate.internal.openapi.LimitedOperations;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.stomp.Handshakes;
import dev.slidegate.internal.stomp.StompMessages;
import dev.slidegate.internal.stomp.StompRefusals;
import io.grpc.ServerInterceptor;
import io.swagger.v3.oas.models.OpenAPI;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.graphql.execution.DataFetcherExceptionResolver;
import org.springframework.graphql.server.WebGraphQlInterceptor;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.messaging.simp.SimpMessagingTemplate;
import org.springframework.messaging.simp.annotation.support.SimpAnnotationMethodMessageHandler;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.socket.config.annotation.WebSocketMessageBrokerConfigurer;
import org.springframework.web.socket.server.support.WebSocketHandlerMapping;
import org.springframework.web.util.pattern.PathPatternParser;

/** The adapters for each protocol whose library is there. */
@Configuration(proxyBeanMethods = false)
final class ProtocolsConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({GlobalServerInterceptor.class, ServerInterceptor.class})
  static final class Grpc {
    @Bean
    @GlobalServerInterceptor
    GrpcCalls slidegateGrpcCalls(CurrentExchange exchanges, RemoteCalls remote) {
      return new GrpcCalls(exchanges, remote);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(DataFetcherExceptionResolver.class)
  static final class GraphQl {
    @Bean
    FieldErrors slidegateFieldErrors(RemoteCalls remote) {
      return new FieldErrors(remote);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(WebGraphQlInterceptor.class)
  @ConditionalOnWebApplication
  static final class WebGraphQl {
    @Bean
    GraphQlRequests slidegateGraphQlRequests(CurrentExchange exchanges, RemoteCalls remote) {
      return new GraphQlRequests(exchanges, remote);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({
    WebSocketMessageBrokerConfigurer.class,
    SimpMessagingTemplate.class,
    DispatcherServlet.class
  })
  @ConditionalOnBean(SimpAnnotationMethodMessageHandler.class)
  static final class Stomp {
    @Bean
    StompMessages slidegateStompMessages(CurrentExchange exchanges) {
      return new StompMessages(exchanges);
    }

    @Bean
    StompRefusals slidegateStompRefusals(RemoteCalls remote, ListableBeanFactory beans) {
      return new StompRefusals(remote, beans);
    }

    @Bean
    SmartInitializingSingleton slidegateStompHandshakes(
        ObjectProvider<HandlerMapping> mappings, CurrentExchange exchanges) {
      return () ->
          mappings.stream()
              .filter(WebSocketHandlerMapping.class::isInstance)
              .forEach(mapping -> Handshakes.fit((WebSocketHandlerMapping) mapping, exchanges));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({GlobalOpenApiCustomizer.class, OpenAPI.class})
  @ConditionalOnWebApplication
  static final class OpenApi {
    @Bean
    LimitedOperations slidegateOpenApi(
        Rules rules, LimitedMethods methods, RemoteCalls remote, Environment environment) {
      return new LimitedOperations(
          rules,
          methods::refusing,
          () ->
              new RouteTable(
                  rules.routes(), PathPatternParser.defaultInstance, ActuatorPaths.of(environment)),
          remote.headerNames());
    }
  }
}
