package dev.slidegate.internal.actuate;

import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.text.SettingException;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The log of what operators do: one line for each write, also for one that its store fails. */
final class Audit {
  private static final Log LOG = LogFactory.getLog("dev.slidegate.audit");

  private Audit() {}

  /**
   * Runs a write that says what it did, and logs that.
   *
   * @param intent the words after "Could not"
   */
  static String write(String intent, AuditNote audit, Supplier<String> write) {
    String done;
    try {
      done = write.get();
    } catch (SettingException e) {
      throw e;
    } catch (RuntimeException e) {
      LOG.warn("Could not " + intent + origin(audit), e);
      throw new StoreFailure(
          "Could not " + intent + ", because its store failed. Try again when it is back.");
    }
    LOG.info(done + origin(audit));
    return done;
  }

  /** The note comes last, so that nothing in it can pass for the operator's name. */
  private static String origin(AuditNote audit) {
    return (audit.by() == null ? "" : " for " + SettingException.quote(audit.by()))
        + (audit.note() == null ? "" : ", note: " + SettingException.quote(audit.note()));
  }
}
