package dev.slidegate.internal.servlet;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.http.Refusal;
import dev.slidegate.internal.http.Refusals;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Answers the refusals that handlers throw, ahead of any catch-all. */
public final class MvcRefusals implements HandlerExceptionResolver, Ordered {
  private static final Log LOG = LogFactory.getLog(MvcRefusals.class);

  /** After the resolver with which Boot notes the exception, and before all that answer one. */
  private static final int ORDER = HIGHEST_PRECEDENCE + 1;

  private final Refusals refusals;
  private final RefusalWriter writer;
  private final SpringMvc mvc;

  public MvcRefusals(Refusals refusals, RefusalWriter writer, SpringMvc mvc) {
    this.refusals = refusals;
    this.writer = writer;
    this.mvc = mvc;
  }

  @Override
  public int getOrder() {
    return ORDER;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception thrown) {
    Refusal refusal = refusals.of(thrown, wrapper -> mvc.ownHandlers().answer(handler, wrapper));
    if (refusal == null || response.isCommitted()) {
      return null;
    }
    writer.begin(refusal, request, response);
    RateLimitExceededException exception = refusal.exception();
    ModelAndView own =
        exception == null ? null : mvc.ownHandlers().ask(request, response, handler, exception);
    if (own != null) {
      return own;
    }
    try {
      writer.finish(refusal, request, response);
    } catch (IOException e) {
      LOG.debug("The client left before its refusal was written", e);
    }
    return new ModelAndView();
  }
}
