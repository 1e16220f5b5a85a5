package dev.slidegate.support;

import dev.slidegate.internal.admission.SuppliedKeys;
import java.util.List;

/** Keys are counted as given, are secret, and have no tier. */
public final class PlainKeys implements SuppliedKeys {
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
  public boolean decideTier() {
    return true;
  }

  @Override
  public String tier(String countedKey) {
    return null;
  }
}
