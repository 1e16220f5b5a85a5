package dev.slidegate.internal.actuate;

import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.policy.AuditTrail;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.StoreWriteException;
import dev.slidegate.internal.text.SettingException;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.StringUtils;

/**
 * What operators do: a line in the log and an entry in the policy's trail for each write, whatever
 * its result.
 */
final class Audit {
  private static final Log LOG = LogFactory.getLog("dev.slidegate.audit");

  private Audit() {}

  /**
   * Runs a write that says what it did, and records that.
   *
   * @param intent the words after "Could not"
   */
  static String write(Policy policy, String intent, AuditNote audit, Supplier<String> write) {
    String done;
    try {
      done = write.get();
    } catch (StoreWriteException e) {
      String result =
          e.mayTakeEffect()
              ? "Not known: the store did not confirm the request to "
                  + intent
                  + ", which may still take effect"
              : "Not done: could not " + intent + ", because its store failed";
      LOG.warn(result + origin(audit), e);
      policy
          .audit()
          .add(
              StringUtils.capitalize(intent),
              e.mayTakeEffect() ? AuditTrail.Result.NOT_KNOWN : AuditTrail.Result.NOT_DONE,
              audit);
      throw new StoreFailure(
          result
              + (e.mayTakeEffect()
                  ? ". Look again when the store is back."
                  : ". Try again when it is back."));
    }
    LOG.info(done + origin(audit));
    policy.audit().add(done, AuditTrail.Result.DONE, audit);
    return done;
  }

  /** The note comes last, so that nothing in it can pass for the operator's name. */
  private static String origin(AuditNote audit) {
    return (audit.by() == null ? "" : " for " + SettingException.quote(audit.by()))
        + (audit.note() == null ? "" : ", note: " + SettingException.quote(audit.note()));
  }
}
