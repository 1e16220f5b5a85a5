package dev.slidegate.sample.tenant;

import dev.slidegate.ThresholdReachedEvent;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Warns a tenant whose month is running out. A real one would send mail where this one logs. */
@Component
class QuotaMail {
  private static final Log LOG = LogFactory.getLog(QuotaMail.class);

  @EventListener
  void warn(ThresholdReachedEvent event) {
    send(event.key(), "You have used " + event.percent() + "% of this month's calls.");
  }

  private static void send(String tenant, String text) {
    LOG.info("Mail to " + tenant.replaceAll("\\R", " ") + ": " + text);
  }
}
