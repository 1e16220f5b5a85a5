package dev.slidegate.internal.http;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.template.TemplateAvailabilityProviders;
import org.springframework.boot.autoconfigure.web.WebProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.Resource;

/** Finds the application's error page for a status, where Boot looks for one on either stack. */
public final class ErrorPages {
  private static final Log LOG = LogFactory.getLog(ErrorPages.class);

  private final ApplicationContext context;
  private final Map<Integer, Page> byStatus = new ConcurrentHashMap<>();
  private final AtomicBoolean warned = new AtomicBoolean();

  /** The name of a view, or a static file's content, or neither. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Page(@Nullable String view, byte @Nullable [] content) {}

  public ErrorPages(ApplicationContext context) {
    this.context = context;
  }

  /** Reads files the first time for each status. */
  public Page of(int status) {
    return byStatus.computeIfAbsent(status, this::find);
  }

  private Page find(int status) {
    TemplateAvailabilityProviders templates = new TemplateAvailabilityProviders(context);
    WebProperties web =
        context.getBeanProvider(WebProperties.class).getIfAvailable(WebProperties::new);
    for (String name : List.of("error/" + status, "error/" + status / 100 + "xx")) {
      if (templates.getProvider(name, context) != null) {
        return new Page(name, null);
      }
      for (String location : web.getResources().getStaticLocations()) {
        Resource file = context.getResource(location + name + ".html");
        try {
          if (file.isReadable()) {
            return new Page(null, file.getContentAsByteArray());
          }
        } catch (IOException e) {
          failed(e);
        }
      }
    }
    return new Page(null, null);
  }

  /** Notes that a page of the application's could not be shown. The refusal still goes out. */
  public void failed(Throwable cause) {
    if (!warned.getAndSet(true)) {
      LOG.warn(
          "The application's page for a refusal failed, so Slidegate's own answer is sent. This is logged once.",
          cause);
    }
  }
}
