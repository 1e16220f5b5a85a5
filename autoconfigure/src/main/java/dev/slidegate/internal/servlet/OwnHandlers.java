package dev.slidegate.internal.servlet;

import dev.slidegate.RateLimitExceededException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.handler.HandlerExceptionResolverComposite;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.ServletInvocableHandlerMethod;

/**
 * Spring MVC's {@code @ExceptionHandler} machinery, restricted to the application's handlers that
 * name {@link RateLimitExceededException} itself. A catch-all would turn a refusal into a 500.
 */
final class OwnHandlers extends ExceptionHandlerExceptionResolver {
  private final Map<ControllerAdviceBean, Method> ofAdvice = new LinkedHashMap<>();
  private final Map<Class<?>, Method> ofControllers = new HashMap<>();

  OwnHandlers(ListableBeanFactory beans) {
    beans.getBeansOfType(HandlerExceptionResolver.class, false, false).values().stream()
        .flatMap(
            resolver ->
                resolver instanceof HandlerExceptionResolverComposite all
                    ? all.getExceptionResolvers().stream()
                    : Stream.of(resolver))
        .filter(ExceptionHandlerExceptionResolver.class::isInstance)
        .findFirst()
        .ifPresent(resolver -> adopt((ExceptionHandlerExceptionResolver) resolver, beans));
  }

  private void adopt(ExceptionHandlerExceptionResolver application, ListableBeanFactory beans) {
    setArgumentResolvers(Objects.requireNonNull(application.getArgumentResolvers()).getResolvers());
    setReturnValueHandlers(
        Objects.requireNonNull(application.getReturnValueHandlers()).getHandlers());
    application
        .getExceptionHandlerAdviceCache()
        .forEach(
            (advice, methods) ->
                namingRefusals(methods).ifPresent(method -> ofAdvice.put(advice, method)));
    beans.getBeansOfType(RequestMappingHandlerMapping.class, false, false).values().stream()
        .flatMap(mapping -> mapping.getHandlerMethods().values().stream())
        .map(HandlerMethod::getBeanType)
        .distinct()
        .forEach(
            type ->
                namingRefusals(new ExceptionHandlerMethodResolver(type))
                    .ifPresent(method -> ofControllers.put(type, method)));
  }

  private static Optional<Method> namingRefusals(ExceptionHandlerMethodResolver methods) {
    return Optional.ofNullable(
            methods.resolveMethodByExceptionType(RateLimitExceededException.class))
        .filter(
            method -> {
              ExceptionHandler handler =
                  AnnotatedElementUtils.findMergedAnnotation(method, ExceptionHandler.class);
              return List.of(method.getParameterTypes()).contains(RateLimitExceededException.class)
                  || (handler != null
                      && List.of(handler.exception()).contains(RateLimitExceededException.class));
            });
  }

  boolean isEmpty() {
    return ofAdvice.isEmpty() && ofControllers.isEmpty();
  }

  @Override
  protected boolean hasGlobalExceptionHandlers() {
    return !ofAdvice.isEmpty();
  }

  @Override
  protected @Nullable ServletInvocableHandlerMethod getExceptionHandlerMethod(
      @Nullable HandlerMethod handler, Exception exception, ServletWebRequest request) {
    Class<?> controller = handler == null ? null : handler.getBeanType();
    Method local = ofControllers.get(controller);
    if (handler != null && local != null) {
      return new ServletInvocableHandlerMethod(handler.getBean(), local);
    }
    return ofAdvice.entrySet().stream()
        .filter(advice -> advice.getKey().isApplicableToBeanType(controller))
        .map(
            advice ->
                new ServletInvocableHandlerMethod(advice.getKey().resolveBean(), advice.getValue()))
        .findFirst()
        .orElse(null);
  }
}
