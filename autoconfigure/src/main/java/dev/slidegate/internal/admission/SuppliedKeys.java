package dev.slidegate.internal.admission;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a policy's key and tier settings mean for a key that code or an operator supplies. */
public interface SuppliedKeys {
  /** The text under which the filter would count this key. */
  String counted(String key);

  /** Every text under which requests with this key may have been counted. */
  List<String> countedAnywhere(String key);

  boolean areSecret();

  /** Whether {@link #tier} can do without a request or arguments. */
  boolean decideTier();

  /** Throws unless {@link #decideTier}. */
  @Nullable String tier(String countedKey);
}
