package dev.slidegate.support;

import dev.slidegate.internal.admission.SuppliedKeys;
import dev.slidegate.internal.policy.LimitChoice;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keys are counted as given, are secret, and have the policy's limit unless a test chooses another.
 */
public final class PlainKeys implements SuppliedKeys {
  public final Map<String, LimitChoice> choices = new ConcurrentHashMap<>();

  @Override
  public String counted(String key) {
    return key;
  }

  @Override
  public List<String> countedAnywhere(String key) {
    return List.of(key);
  }

  @Override
  public boolean areSecret() {
    return true;
  }

  @Override
  public LimitChoice choose(String countedKey, Asker asker) {
    return choices.getOrDefault(countedKey, LimitChoice.NONE);
  }

  @Override
  public boolean shareOneLimit() {
    return choices.isEmpty();
  }
}
