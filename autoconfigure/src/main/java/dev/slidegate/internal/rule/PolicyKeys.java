package dev.slidegate.internal.rule;

import dev.slidegate.internal.admission.SuppliedKeys;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.key.Addresses;
import dev.slidegate.internal.key.KeyForm;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Maps a key from code or an operator to what the filter and the annotations counted. */
final class PolicyKeys implements SuppliedKeys {
  private final String policy;
  private final KeyForm form;
  private final boolean isAddress;
  private final @Nullable ParsedExpression tier;
  private final boolean decideTier;
  private final Addresses addresses;

  PolicyKeys(String policy, RuleSettings text, Expressions expressions, Addresses addresses) {
    Variables anywhere = Variables.ofAnywhere();
    this.policy = policy;
    this.form = text.keyForm(expressions, anywhere);
    this.isAddress = form.isAddress();
    this.tier = text.tierExpression(expressions, anywhere);
    this.decideTier = tier == null || Set.of("key").containsAll(tier.variables());
    this.addresses = addresses;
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
  public boolean decideTier() {
    return decideTier;
  }

  @Override
  public @Nullable String tier(String countedKey) {
    if (tier == null) {
      return null;
    }
    if (!decideTier) {
      throw new IllegalStateException(
          "The tier of policy "
              + policy
              + " needs a request or a method's arguments, so code"
              + " cannot acquire from it. Make the tier depend on #key alone.");
    }
    try {
      return tier.text(Call.of(null).withKey(countedKey));
    } catch (RuntimeException e) {
      throw Rule.failure(policy, "tier", e);
    }
  }
}
