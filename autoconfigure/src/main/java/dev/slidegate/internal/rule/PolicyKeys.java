package dev.slidegate.internal.rule;

import dev.slidegate.internal.admission.SuppliedKeys;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.key.Addresses;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Maps a key from code or an operator to what the filter and the annotations counted. */
final class PolicyKeys implements SuppliedKeys {

  private final KeyForm form;

  /** Null unless a request alone gives a key. */
  private final @Nullable KeyForm callersKey;

  private final boolean isAddress;
  private final boolean hasShares;
  private final LimitLookup lookup;
  private final boolean needsRequest;
  private final boolean needsArguments;
  private final Addresses addresses;
  private final Exchange.Finder exchanges;

  PolicyKeys(
      Policy policy,
      RuleSettings text,
      Expressions expressions,
      Addresses addresses,
      Exchange.Finder exchanges) {
    Variables anywhere = Variables.ofAnywhere();
    Set<String> used = new LimitLookup(policy, text.lookup(), expressions, anywhere).variables();

    this.form = text.keyForm(expressions, anywhere);
    this.callersKey = form.isGlobal() ? null : ofRequest(text, expressions);
    this.isAddress = form.isAddress();
    this.hasShares = text.shareBy() != null;
    this.needsRequest = !Variables.ofKey().has(used);
    this.needsArguments = !Variables.ofRequest().forTier().has(used);
    this.lookup =
        new LimitLookup(
            policy, text.lookup(), expressions, needsArguments ? anywhere : Variables.ofRequest());
    this.addresses = addresses;
    this.exchanges = exchanges;
  }

  private static @Nullable KeyForm ofRequest(RuleSettings text, Expressions expressions) {
    try {
      return text.keyForm(expressions, Variables.ofRequest());
    } catch (SettingException needsArguments) {
      return null;
    }
  }

  @Override
  public String counted(String key) {
    return isAddress ? addresses.key(key) : key;
  }

  @Override
  public List<String> countedAnywhere(String key) {
    if (Addresses.parse(key) == null) {
      return List.of(key);
    }
    // An annotation may have put ip in place of the policy's key, and any key may have been
    // missing.
    String client = addresses.key(key);
    return Stream.of(key, client, KeyForm.missingFrom(client)).distinct().toList();
  }

  /** Under a policy that has no key of its own, code could supply anything. */
  @Override
  public boolean areSecret() {
    return form.isSecret() || form.isGlobal();
  }

  @Override
  public boolean hasShares() {
    return hasShares;
  }

  @Override
  public boolean shareOneLimit() {
    return lookup.isFixed();
  }

  @Override
  public @Nullable LimitChoice choose(String countedKey, Asker asker) {
    if (lookup.isFixed()) {
      return LimitChoice.NONE;
    }
    if (KeyDigests.isStandIn(countedKey)) {
      return null;
    }
    if (!needsRequest) {
      return lookup.choose(Call.of(null), countedKey).await();
    }
    Exchange exchange = asker == Asker.OPERATOR || needsArguments ? null : exchanges.current();
    if (exchange == null) {
      return null;
    }
    Call call = Call.of(exchange);
    if (callersKey != null) {
      return isOwn(callersKey, call, countedKey)
          ? lookup.choose(call, countedKey).await()
          : lookup.lastKnown(countedKey);
    }
    // A request has no key under this policy, so whoever spends a key's permits speaks for it.
    LimitChoice known = asker == Asker.READER ? lookup.lastKnown(countedKey) : null;
    return known != null ? known : lookup.choose(call, countedKey).await();
  }

  private static boolean isOwn(KeyForm form, Call call, String countedKey) {
    try {
      return form.of(call).equals(countedKey);
    } catch (RuntimeException noKey) {
      return false;
    }
  }
}
