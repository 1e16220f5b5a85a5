package dev.slidegate.internal.servlet;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.http.ExceptionHandlers;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.web.HttpMediaTypeNotAcceptableException;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.handler.HandlerExceptionResolverComposite;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.ServletInvocableHandlerMethod;

/** Spring MVC's {@code @ExceptionHandler} machinery, for the handlers that name a refusal. */
final class OwnHandlers extends ExceptionHandlerExceptionResolver {
  private final ExceptionHandlers methods;
  private final boolean any;

  OwnHandlers(ApplicationContext context) {
    this.methods =
        new ExceptionHandlers(
            context,
            context
                .getBeansOfType(RequestMappingHandlerMapping.class, false, false)
                .values()
                .stream()
                .flatMap(mapping -> mapping.getHandlerMethods().values().stream()),
            advice -> true);
    Optional<ExceptionHandlerExceptionResolver> application =
        context.getBeansOfType(HandlerExceptionResolver.class, false, false).values().stream()
            .flatMap(
                resolver ->
                    resolver instanceof HandlerExceptionResolverComposite all
                        ? all.getExceptionResolvers().stream()
                        : Stream.of(resolver))
            .filter(ExceptionHandlerExceptionResolver.class::isInstance)
            .map(ExceptionHandlerExceptionResolver.class::cast)
            .findFirst();
    application.ifPresent(this::adopt);
    this.any = application.isPresent() && methods.anyForRefusals();
  }

  private void adopt(ExceptionHandlerExceptionResolver application) {
    setArgumentResolvers(Objects.requireNonNull(application.getArgumentResolvers()).getResolvers());
    setReturnValueHandlers(
        Objects.requireNonNull(application.getReturnValueHandlers()).getHandlers());
    setContentNegotiationManager(application.getContentNegotiationManager());
  }

  boolean isEmpty() {
    return !any;
  }

  /** Whether the application has a handler for the very kind of this exception. */
  boolean answer(@Nullable Object handler, Throwable thrown) {
    return methods.answer(handler instanceof HandlerMethod method ? method : null, thrown);
  }

  /** Null if no handler answers. An empty result says that one has written the response. */
  @Nullable ModelAndView ask(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      RateLimitExceededException refusal) {
    if (!any) {
      return null;
    }
    // The media types of the handler that was refused must not bind the one that answers.
    request.removeAttribute(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE);
    return resolveException(request, new ReplacingResponse(response), handler, refusal);
  }

  @Override
  protected boolean hasGlobalExceptionHandlers() {
    return true;
  }

  @Override
  protected @Nullable ServletInvocableHandlerMethod getExceptionHandlerMethod(
      @Nullable HandlerMethod handler, Exception exception, ServletWebRequest request) {
    ExceptionHandlers.Choice choice =
        methods.find(
            handler, exception, accepted(request), RateLimitExceededException.class::equals);
    if (choice == null) {
      return null;
    }
    if (!choice.produces().isEmpty()) {
      request
          .getRequest()
          .setAttribute(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE, choice.produces());
    }
    return new ServletInvocableHandlerMethod(choice.bean(), choice.method());
  }

  private List<MediaType> accepted(ServletWebRequest request) {
    try {
      return getContentNegotiationManager().resolveMediaTypes(request);
    } catch (HttpMediaTypeNotAcceptableException malformed) {
      return List.of(MediaType.ALL);
    }
  }

  /** Lets the application's value of a single-valued header replace Slidegate's, not join it. */
  private static final class ReplacingResponse extends HttpServletResponseWrapper {
    ReplacingResponse(HttpServletResponse response) {
      super(response);
    }

    @Override
    public void addHeader(String name, String value) {
      if (name.equalsIgnoreCase("Retry-After") || name.equalsIgnoreCase("Cache-Control")) {
        setHeader(name, value);
      } else {
        super.addHeader(name, value);
      }
    }
  }
}
