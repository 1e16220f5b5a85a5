package dev.slidegate.internal.servlet;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.ModelAndView;

/**
 * Gives code outside Spring MVC what a view expects of it: the locale, flash attributes, the
 * request context and the view resolvers. It is never registered as a servlet.
 */
final class ViewDispatcher extends DispatcherServlet {
  private static final long serialVersionUID = 1L;
  private static final String WORK = ViewDispatcher.class.getName();

  private static final class Work {
    final Supplier<@Nullable ModelAndView> source;
    boolean answered;

    Work(Supplier<@Nullable ModelAndView> source) {
      this.source = source;
    }
  }

  ViewDispatcher(WebApplicationContext context) {
    super(context);
    setPublishEvents(false);
    onRefresh(context);
  }

  /** Renders what the source gives, unless that is empty. Says whether the request is answered. */
  boolean answer(
      HttpServletRequest request,
      HttpServletResponse response,
      Supplier<@Nullable ModelAndView> source)
      throws IOException, ServletException {
    Work work = new Work(source);
    request.setAttribute(WORK, work);
    processRequest(request, response);
    return work.answered;
  }

  @Override
  protected void doDispatch(HttpServletRequest request, HttpServletResponse response)
      throws Exception {
    Work work = (Work) request.getAttribute(WORK);
    ModelAndView answer = work.source.get();
    if (answer != null && answer.hasView()) {
      render(answer, request, response);
    }
    work.answered = answer != null && (answer.hasView() || answer.isEmpty());
  }
}
