package dev.slidegate.internal.stomp;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.admission.ShutdownException;
import dev.slidegate.internal.http.Refusal;
import dev.slidegate.internal.http.RemoteCalls;
import dev.slidegate.internal.rule.InvalidCostException;
import java.util.Arrays;
import java.util.Objects;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.messaging.handler.annotation.MessageExceptionHandler;
import org.springframework.messaging.handler.annotation.support.AnnotationExceptionHandlerMethodResolver;
import org.springframework.messaging.simp.SimpMessageHeaderAccessor;
import org.springframework.messaging.simp.SimpMessagingTemplate;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.util.MimeTypeUtils;
import org.springframework.web.bind.annotation.ControllerAdvice;

/**
 * Sends a refusal to its session's error queue. An {@code ERROR} frame would close the connection.
 */
@ControllerAdvice
public final class StompRefusals implements Ordered {
  private final RemoteCalls remote;
  private final ListableBeanFactory beans;

  public StompRefusals(RemoteCalls remote, ListableBeanFactory beans) {
    this.remote = remote;
    this.beans = beans;
  }

  /** Before an application's advice for all exceptions, unless it has one for refusals. */
  @Override
  public int getOrder() {
    boolean ownHandler =
        Arrays.stream(beans.getBeanNamesForAnnotation(ControllerAdvice.class))
            .map(name -> beans.getType(name, false))
            .filter(type -> type != null && type != StompRefusals.class)
            .map(AnnotationExceptionHandlerMethodResolver::new)
            .anyMatch(
                handlers ->
                    !Objects.equals(
                        handlers.resolveMethodByExceptionType(RateLimitExceededException.class),
                        handlers.resolveMethodByExceptionType(RuntimeException.class)));
    return ownHandler ? LOWEST_PRECEDENCE : HIGHEST_PRECEDENCE;
  }

  @MessageExceptionHandler({
    RateLimitExceededException.class,
    InvalidCostException.class,
    ShutdownException.class
  })
  public void refuse(Exception thrown, SimpMessageHeaderAccessor refused) {
    Refusal refusal =
        Objects.requireNonNull(remote.refusalOf(NestedExceptionUtils.getMostSpecificCause(thrown)));
    SimpMessagingTemplate broker =
        beans.getBean("brokerMessagingTemplate", SimpMessagingTemplate.class);
    SimpMessageHeaderAccessor reply = SimpMessageHeaderAccessor.create();
    reply.setSessionId(refused.getSessionId());
    // Spring's own JSON converters for clients take no other type.
    reply.setContentType(MimeTypeUtils.APPLICATION_JSON);
    reply.setNativeHeader("refused-destination", refused.getDestination());
    if (refusal.retryAfterSeconds() > 0) {
      reply.setNativeHeader("Retry-After", Long.toString(refusal.retryAfterSeconds()));
    }
    // A session's id in the user's place reaches that session alone, signed in or not.
    broker.send(
        broker.getUserDestinationPrefix() + refused.getSessionId() + "/queue/errors",
        MessageBuilder.createMessage(refusal.json(), reply.getMessageHeaders()));
  }
}
