package dev.slidegate.internal.registry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a policy's key and tier settings mean for a key that code or an operator supplies. */
public interface SuppliedKeys {
  /** Keys are counted as given, are secret, and have no tier. */
  SuppliedKeys PLAIN = new SuppliedKeys() {};

  /** The text under which the filter would count this key. */
  default String counted(String key) {
    return key;
  }

  /** Every text under which requests with this key may have been counted. */
  default List<String> countedAnywhere(String key) {
    return List.of(counted(key));
  }

  default boolean areSecret() {
    return true;
  }

  /** Whether {@link #tier} can do without a request or arguments. */
  default boolean decideTier() {
    return true;
  }

  /** Throws unless {@link #decideTier}. */
  default @Nullable String tier(String countedKey) {
    return null;
  }
}
