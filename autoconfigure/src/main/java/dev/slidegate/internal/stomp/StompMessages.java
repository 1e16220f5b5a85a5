package dev.slidegate.internal.stomp;

import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.http.SessionExchange;
import org.jspecify.annotations.Nullable;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessageHandler;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.simp.SimpMessageHeaderAccessor;
import org.springframework.messaging.simp.annotation.support.SimpAnnotationMethodMessageHandler;
import org.springframework.messaging.simp.config.ChannelRegistration;
import org.springframework.messaging.support.ExecutorChannelInterceptor;
import org.springframework.messaging.support.NativeMessageHeaderAccessor;
import org.springframework.web.socket.config.annotation.WebSocketMessageBrokerConfigurer;

/** Binds each inbound message to the thread that runs its handler. */
public final class StompMessages
    implements WebSocketMessageBrokerConfigurer, ExecutorChannelInterceptor {
  private final CurrentExchange exchanges;

  public StompMessages(CurrentExchange exchanges) {
    this.exchanges = exchanges;
  }

  @Override
  public void configureClientInboundChannel(ChannelRegistration registration) {
    registration.interceptors(this);
  }

  @Override
  public Message<?> beforeHandle(
      Message<?> message, MessageChannel channel, MessageHandler handler) {
    if (handler instanceof SimpAnnotationMethodMessageHandler) {
      MessageHeaders headers = message.getHeaders();
      exchanges.bind(
          new SessionExchange(
              message,
              Handshakes.clientOf(SimpMessageHeaderAccessor.getSessionAttributes(headers)),
              SimpMessageHeaderAccessor.getUser(headers),
              name -> NativeMessageHeaderAccessor.getFirstNativeHeader(name, headers)));
    }
    return message;
  }

  @Override
  public void afterMessageHandled(
      Message<?> message,
      MessageChannel channel,
      MessageHandler handler,
      @Nullable Exception failure) {
    if (handler instanceof SimpAnnotationMethodMessageHandler) {
      exchanges.bind(null);
    }
  }
}
