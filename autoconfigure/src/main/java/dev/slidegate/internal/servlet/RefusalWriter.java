package dev.slidegate.internal.servlet;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.http.ErrorPages;
import dev.slidegate.internal.http.Refusal;
import dev.slidegate.internal.http.RefusalPage;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/** Answers a refusal, and Slidegate's other errors, the same way wherever they come from. */
public final class RefusalWriter {
  final ServletExchanges exchanges;
  private final SkippedFilters skipped;
  private final ErrorPages pages;

  public RefusalWriter(ServletExchanges exchanges, ApplicationContext context) {
    this.exchanges = exchanges;
    this.skipped = new SkippedFilters(context);
    this.pages = new ErrorPages(context);
  }

  /**
   * Answers in a filter, where neither CORS nor exception handlers have run. Says whether it did.
   */
  boolean answerInFilter(Throwable thrown, ServletExchange exchange, HttpServletResponse response)
      throws IOException {
    Refusal refusal = exchanges.http.refusals().of(thrown);
    if (refusal == null || response.isCommitted()) {
      return false;
    }
    HttpServletRequest request = exchange.sparingUploads();
    if (refusal.cause() != thrown) {
      forgetBody(response);
    }
    if (exchange.isCrossOrigin()) {
      HttpServletResponse headersOnly = new HeadersOnlyResponse(response);
      skipped.applyCors(request, headersOnly);
      exchanges.mvc().applyCors(request, headersOnly);
    }
    begin(refusal, request, response);
    skipped.applySecurityHeaders(request, response);
    RateLimitExceededException exception = refusal.exception();
    if (exception == null
        || !isAnsweredBy(
            () -> exchanges.mvc().askOwnHandler(request, response, exception), response)) {
      finish(refusal, request, response);
    }
    return true;
  }

  /** Sets the status and the headers, which an application's own handler keeps or replaces. */
  void begin(Refusal refusal, HttpServletRequest request, HttpServletResponse response) {
    response.resetBuffer();
    response.setStatus(refusal.status());
    exchanges.inFilter(request, response).refused(refusal);
  }

  /** Writes the body: a page for a browser, and JSON for all others. */
  void finish(Refusal refusal, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (!RefusalPage.isWanted(request.getHeader(HttpHeaders.ACCEPT))) {
      write(refusal.json(), MediaType.APPLICATION_PROBLEM_JSON_VALUE, response);
      return;
    }
    ErrorPages.Page page = pages.of(refusal.status());
    String view = page.view();
    Map<String, Object> model = RefusalPage.model(refusal, request.getRequestURI());
    if (view == null
        || !isAnsweredBy(() -> exchanges.mvc().render(view, model, request, response), response)) {
      write(
          page.content() != null ? page.content() : RefusalPage.plain(refusal),
          RefusalPage.CONTENT_TYPE,
          response);
    }
  }

  /** A view of the application's that fails must not make a 500 of a refusal. */
  private boolean isAnsweredBy(Callable<Boolean> application, HttpServletResponse response) {
    try {
      return application.call();
    } catch (Exception e) {
      pages.failed(e);
      if (!response.isCommitted()) {
        forgetBody(response);
      }
      return response.isCommitted();
    }
  }

  /** Takes back a body that was begun, with its writer and its content headers. */
  private static void forgetBody(HttpServletResponse response) {
    int status = response.getStatus();
    Map<String, List<String>> kept = new LinkedHashMap<>();
    for (String name : response.getHeaderNames()) {
      if (!name.matches("(?i)content-(type|length|language|disposition)")) {
        kept.put(name, List.copyOf(response.getHeaders(name)));
      }
    }
    response.reset();
    response.setStatus(status);
    kept.forEach(
        (name, values) -> {
          values.stream().limit(1).forEach(value -> response.setHeader(name, value));
          values.stream().skip(1).forEach(value -> response.addHeader(name, value));
        });
  }

  private static void write(byte[] body, String contentType, HttpServletResponse response)
      throws IOException {
    ServletOutputStream out;
    try {
      out = response.getOutputStream();
    } catch (IllegalStateException writerTaken) { // As by a handler that has a Writer parameter.
      forgetBody(response);
      out = response.getOutputStream();
    }
    response.setContentType(contentType);
    response.setContentLength(body.length);
    out.write(body);
  }
}
