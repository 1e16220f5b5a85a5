package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.fleet.Accounts;
import dev.slidegate.internal.policy.AuditNote;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An operator's way to the credits and the history of a policy's keys. */
final class KeyAccounts {
  private static final int LISTED_TOP_UPS = 100;

  /** A top-up in the endpoint's JSON, with the balance that it left. */
  record TopUp(String id, long amount, long balance, String at) {}

  private KeyAccounts() {}

  static Accounts withHistory(Policy policy) {
    return require(policy, "history", policy.settings().storage().historyDays() > 0);
  }

  static boolean hasCredits(Policy policy) {
    return policy.accounts() != null && policy.settings().storage().credits();
  }

  private static Accounts withCredits(Policy policy) {
    return require(policy, "credits", hasCredits(policy));
  }

  private static Accounts require(Policy policy, String setting, boolean isSet) {
    Accounts accounts = policy.accounts();
    if (accounts == null || !isSet) {
      throw new SettingException(
          "Policy " + policy.name() + " keeps no " + setting,
          "Set " + setting + " on it, with store: jdbc.");
    }
    return accounts;
  }

  /** Newest first. Null without credits, or if only a label tells of the key. */
  static @Nullable List<TopUp> topUps(Policy policy, String key) {
    if (!hasCredits(policy) || KeyDigests.isStandIn(key)) {
      return null;
    }
    return StoreFailure.reading("The key", () -> withCredits(policy).topUps(key, LISTED_TOP_UPS))
        .stream()
        .map(
            each ->
                new TopUp(each.id(), each.amount(), each.balance(), KeyListing.format(each.at())))
        .toList();
  }

  static String topUp(
      Limiter limiter, NamedKey named, String credits, @Nullable String id, AuditNote audit) {
    Policy policy = limiter.policy();
    withCredits(policy);
    long amount = Fields.amount("credits", credits);
    if (id == null) {
      throw new SettingException(
          "The top-up has no id",
          "Send one, such as the payment's, so that a repeated request counts once.");
    }
    Fields.requireLine("id", id);
    String key = named.text();
    String what =
        named
            + " of policy "
            + policy.name()
            + " by "
            + amount
            + " under the id "
            + SettingException.quote(id.strip());
    return Audit.write(
            policy,
            "top up " + what,
            audit,
            () ->
                "Topped up "
                    + what
                    + ", which counts once. The balance is "
                    + limiter.topUp(key, amount, id))
        + ".";
  }
}
