package dev.slidegate.internal.http;

import dev.slidegate.RateLimitExceededException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMappingInfo;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/**
 * The application's {@code @ExceptionHandler} methods, chosen as Spring chooses them, but only
 * among those that name an exception. A catch-all would turn a refusal into a 500.
 */
public final class ExceptionHandlers {
  private static final Set<Class<?>> CATCH_ALLS =
      Set.of(Throwable.class, Exception.class, RuntimeException.class);

  private final Map<ControllerAdviceBean, ExceptionHandlerMethodResolver> ofAdvice =
      new LinkedHashMap<>();
  private final Map<Class<?>, ExceptionHandlerMethodResolver> ofControllers = new HashMap<>();
  private final boolean anyForRefusals;

  /** A method to call, and the media types that it is bound to, if any. */
  public record Choice(Object bean, Method method, Set<MediaType> produces) {}

  /** Takes the handlers of requests, and which types of advice are the application's. */
  public ExceptionHandlers(
      ApplicationContext context, Stream<HandlerMethod> handlers, Predicate<Class<?>> isOwn) {
    for (ControllerAdviceBean advice : ControllerAdviceBean.findAnnotatedBeans(context)) {
      Class<?> type = advice.getBeanType();
      if (type != null && isOwn.test(type)) {
        ofAdvice.put(advice, new ExceptionHandlerMethodResolver(type));
      }
    }
    handlers.forEach(
        handler ->
            ofControllers.computeIfAbsent(
                handler.getBeanType(), ExceptionHandlerMethodResolver::new));
    this.anyForRefusals =
        Stream.concat(ofAdvice.values().stream(), ofControllers.values().stream())
            .map(methods -> methods.resolveMethodByExceptionType(RateLimitExceededException.class))
            .anyMatch(method -> method != null && namesRefusals(method));
  }

  private static boolean namesRefusals(Method method) {
    ExceptionHandler handler =
        AnnotatedElementUtils.findMergedAnnotation(method, ExceptionHandler.class);
    return List.of(method.getParameterTypes()).contains(RateLimitExceededException.class)
        || (handler != null
            && List.of(handler.exception()).contains(RateLimitExceededException.class));
  }

  public boolean anyForRefusals() {
    return anyForRefusals;
  }

  /** Whether the application has a method for the very kind of this exception. */
  public boolean answer(@Nullable HandlerMethod handler, Throwable thrown) {
    return find(
            handler,
            thrown,
            List.of(MediaType.ALL),
            type -> type.isInstance(thrown) && !CATCH_ALLS.contains(type))
        != null;
  }

  /**
   * The method for an exception of this handler's request, among those that name a fitting type.
   */
  public @Nullable Choice find(
      @Nullable HandlerMethod handler,
      Throwable thrown,
      List<MediaType> accepted,
      Predicate<Class<?>> named) {
    Class<?> controller = handler == null ? null : handler.getBeanType();
    ExceptionHandlerMappingInfo mapping =
        mapping(ofControllers.get(controller), thrown, accepted, named);
    if (handler != null && mapping != null) {
      return new Choice(
          handler.getBean(), mapping.getHandlerMethod(), mapping.getProducibleTypes());
    }
    for (var advice : ofAdvice.entrySet()) {
      mapping =
          advice.getKey().isApplicableToBeanType(controller)
              ? mapping(advice.getValue(), thrown, accepted, named)
              : null;
      if (mapping != null) {
        return new Choice(
            advice.getKey().resolveBean(),
            mapping.getHandlerMethod(),
            mapping.getProducibleTypes());
      }
    }
    return null;
  }

  private static @Nullable ExceptionHandlerMappingInfo mapping(
      @Nullable ExceptionHandlerMethodResolver methods,
      Throwable thrown,
      List<MediaType> accepted,
      Predicate<Class<?>> named) {
    for (int i = 0; methods != null && i < accepted.size(); i++) {
      ExceptionHandlerMappingInfo mapping =
          methods.resolveExceptionMapping(thrown, accepted.get(i));
      if (mapping != null && mapping.getExceptionTypes().stream().anyMatch(named)) {
        return mapping;
      }
    }
    return null;
  }
}
